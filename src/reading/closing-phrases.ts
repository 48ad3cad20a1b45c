/** The turns of phrase that tell how an agent left its work, where nothing better does. Each is tried on one sentence. */

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'), 'i');

export const COMPLETION =
  /\b(?:done|complete[d]?|finished|fixed|implemented|resolved|merged|committed|pushed|all set|pass(?:es|ed|ing)?|green|succeed(?:s|ed)|successful(?:ly)?|(?:is|are) (?:now|(?!\w+ing )[\w-]+ now)|now works?|works now|nothing (?:more|further|else|left))\b/i;
/** A clause that denies, supposes or foretells, in which "done" claims nothing. */
export const UNREAL_CLAUSE =
  /(?:\b(?:if|once|when|until|whether|will|not|unable to|now that|to (?:verify|confirm|check|ensure|see|make sure))|n't|'ll) [^,;:]*/gi;

/** Whatever follows is up to the reader: "If you want, I can add a test." */
export const OPTIONAL = anyOf(
  /\b(?:anything (?:else|more)|any (?:other|further|more) questions|(?:happy|glad) to|feel free)\b|^what\b.*\bnext\?/,
  /\b(?:let me know|tell me|just ask|say so) if\b|^if (?!so\b|not\b|you (?:can|could|tell|give|send|share|paste|provide|confirm)\b)|\bif (?:needed|you(?:'d| would)? (?:like|want|prefer|need))\b/,
);
/** After work, this offers more. Leave to go on is needed whatever came before. */
export const OFFER =
  /\b(?:(?:would you like|want) me to|shall I|should I also)\b(?!.*\b(?:go ahead|proceed|continue)\b)/i;

/** After a claim to have finished, this is mere manners. */
export const INVITATION =
  /\bplease \w+|^(?:send|give|tell|show|point) me\b|\b(?:let me know|tell me) \w|\b(?:your (?:call|choice|decision)|up to you)\b/i;
export const REQUEST = anyOf(
  /\b(?:let me know|tell me) (?:which|when|once)\b|^(?:please )?(?:(?:pick|choose) (?:one|a|which)|clarify|advise|approve|decide|confirm|(?:reply|answer) with)\b/,
  // The agent's next step hangs on one of the reader's.
  /(?:\b(?:please|let me know|tell me|(?:once|until|if) you)|^(?:just )?(?:say|send|paste|provide|share|grant|set|add|run|log in|give))\b.*\bI(?:'ll| will| can)\b|\bI(?:'ll| will| can)\b.*\b(?:once|until|as soon as) (?:you|I hear)\b/,
  /\bI(?: still|'ll|'d)? need (?!to (?!know))|\b(?:wait(?:ing)? (?:for|on)|await(?:ing)?) (?:you\b|your|(?:user|human) |approval|confirmation|a decision)/,
);
/** It has stopped at something that "carry on" will not move. */
export const BLOCKED =
  /\bI(?: am|'m) (?:blocked|stuck)\b|^blocked\b|(?:^|\b(?:I|we) (?:\w+ )?)(?:can't|cannot|could(?:n't| not)|unable to|(?:\w+n't|not) (?:been )?able to) (?:go (?:any )?(?:further|on)|continue|proceed|finish|complete|fix|get|resolve|solve)\b|\bout of (?:ideas|options)\b/i;
export const WAIT = anyOf(
  /(?:\bI(?:'ll| will|'m| am) (?:\w+ )?|^(?:\w+ )?|[;—] )(?:a?wait(?:ing)?|paus(?:ed|ing)|standing by|checking back)\b/,
  // A step that hangs on an event, not on the agent's own work.
  /(?:\bI'll|(?:\bI |\band |^)will) .{1,80}\b(?:(?:once|when|as soon as|the moment) (?!I\b|you(?:'re| are| say))|in \w+ (?:sec|min|hour))/,
);

/** The agent names a next step of its own. */
export const PROMISE = anyOf(
  /\bI(?:(?:'ll| will)(?! leave| keep the| stop| be | not| mention)|(?:'m| am) (?:now )?(?:going|about) to| (?:still )?(?:need|have) to)\b/,
  /\blet me (?!know|be |summari[sz]e|recap|explain|walk you)|\blet's (?!hope|say|recap)|\b(?:next,? I|next up|moving on|my (?:plan|next step)|we(?:'ll| will) now|(?:is|are|comes?) next\b(?! to))/,
);
/** These announce a step only as the last thing said in a brief message. */
export const LEAD_IN = anyOf(
  /^(?:now )?I(?:'m| am) (?:now |still |currently )?(?!\w+thing|leaving|keeping|stopping|assuming|using)\w+ing\b|^(?:next\b(?! steps| time)|on it|on ?to|will do|time to|one (?:moment|sec))/,
  // A fragment with no verb of its own: "Docs next", "Now the parser", "Running the tests". Not "Working tree clean".
  /^(?:\S+ ){1,4}next\.?$|^(?:now|then),? (?:the \S+(?: \S*[^s\s.])?\.?$|for |on ?to |to |I )/,
  /(?:^|[;—] ?)(?:now |then )?(?!\w+thing)[\w-]+ing(?:\W*$| (?:(?:that|if|whether|why|what) |(?:the|an?|it|them|this|those|on|at|for|with|into|now|again)\b(?!.* (?:is|are|was|were|would|will|should|g[ia]ves?|show(?:s|ed)|confirm(?:s|ed)|passe[sd]|works)\b)))/,
);
export const SHORTFALL = anyOf(
  /(?<!\b(?:was|were|which|0|none|nothing)(?: is| are)? )\bstill (?:fail\w*|broken|to do|left|missing)\b|\b(?:not(?: yet)?|almost|nearly|partly|partially|half) (?:done|finished|complete|implemented|fixed|there)\b/,
  /^remaining\b|(?<!\b(?:no|nothing) [\w ]{0,20}|warnings? )\b(?:left to do\b|so far\b|(?:remains?|left|to go(?<!(?:good|ready) to go))\.?$)|n't (?!(?:been )?(?:commit|push|merge|deploy|open|publish|release))\w[\w ]{0,40} yet\b/,
);
/** What is left is said to be someone else's, or no part of the task. */
export const SET_ASIDE = /\b(?:unrelated|pre-?existing|out of scope|not part of)\b/i;
