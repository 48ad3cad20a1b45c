/** The turns of phrase that tell how an agent left its work. Each is tried on one sentence. */

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'), 'i');

export const LIST_ITEM = /^(?:[-•*]|\d{1,2}[.)]) [^?]*$/;
export const QUESTION = /\?[)*]{0,2}$/;
export const TRAILS_OFF = /(?::|\.\.\.|…)$/;
/** An interjection that says nothing of the work. */
export const OPENER = /^(?:(?:ok(?:ay)?|alright|right|good|great|perfect|so|actually|hmm+|ah),? ?[,:—–-] ?)+/i;

/** A phrase that the agent only quotes. */
export const QUOTATION = /(?<=^|\s)["“`]\w+ [^"”`\n]{1,80}["”`]/g;

export const COMPLETION =
  /\b(?:done|complete[d]?|finished|fixed|implemented|resolved|merged|committed|pushed|all set|pass(?:es|ed|ing)?|green|succeed(?:s|ed)|successful(?:ly)?|(?:is|are) (?:now|(?!\w+ing )[\w-]+ now)|now works?|works now|nothing (?:more|further|else|left))\b/i;
/** A clause that denies, supposes or foretells, in which "done" claims nothing. */
export const UNREAL_CLAUSE =
  /(?:\b(?:if|once|when|until|whether|will|not|unable to|now that|to (?:verify|confirm|check|ensure|see|make sure))|n't|'ll) [^,;:]*/gi;
/** A change reported in the past tense, which may be the whole job or only a step. */
export const CHANGE =
  /^(?:[-•*] |\d{1,2}[.)] )?(?:I(?:'ve| have)? (?:also )?)?(?:added|updated|changed|removed|renamed|replaced|moved|created|(?:re)?wrote|made|bumped|upgraded|switched|deployed|patched|applied|corrected|refactored|migrated|extracted|converted|split|set up|built)\b/i;

export const OFFER = anyOf(
  /\b(?:anything (?:else|more)|any (?:other|further|more) questions)\b|\b(?:happy|glad) to\b|\bfeel free\b/,
  /\b(?:let me know|tell me|just ask|say so) if\b|^if (?:you (?:see|hit|run into|notice|find)|anything|it|the|that|this|there)\b|\bif (?:needed|you(?:'d| would)? (?:like|want|prefer|need))\b/,
);
/** After a report of work, this offers more. Leave to go on, or a choice, is needed whatever came before. */
export const OPTIONAL_EXTRA = anyOf(
  /^(?:would you like|do you want|want me to|shall I|need anything)(?!.*\b(?:or|go ahead|proceed|continue)\b)/,
  /^(?:would you like|do you want|want me to|shall I|should I)\b.*\b(?:also|too|as well|any|or leave|commit|push|open a (?:PR|pull request))\b/,
  /\bI (?:can|could) also\b|^what(?:'s| would you like| should I| shall I)\b.*\bnext\?|^how does (?:that|this|it) look/,
);

/** After a claim to have finished, this is mere manners, unless the agent means to act on the answer. */
export const INVITATION = anyOf(
  /\bplease (?:tell|provide|confirm|specify|share|send|give|paste)\b/,
  /^(?:(?:send|give|tell|show|point) me|confirm|choose|decide)\b|\b(?:ask|tell) me to (?:continue|proceed|go)\b|\b(?:let me know|tell me) (?:what|how|whether|where|when|your|the|to)\b/,
  /^if you (?:can|could|tell|give|send|share|paste|provide|confirm)\b.*\bI(?:'ll| will| can)\b/,
  /\b(?:your (?:call|choice|decision)|up to you)\b|\b(?:not sure|unsure|unclear) (?:whether|which|if|what|how) you\b/,
);
export const REQUEST = anyOf(
  /\bplease (?:choose|pick|clarify|advise|approve|decide)\b|\b(?:let me know|tell me) which\b|\bI need to know\b/,
  /^(?:(?:pick|choose) (?:one|a|which|between)\b|(?:reply|answer|say) (?:with\b|yes\b|["“]))/,
  // The agent's next step hangs on one of the reader's.
  /^(?:just )?(?:please \w+|confirm|say|send|paste|provide|share|grant|approve|set|add|run|log in|give|tell me|let me know)\b.*\b(?:and|then|so) I(?:'ll| will| can)\b/,
  /\b(?:once|until|as soon as) (?:you(?:'ve| have)? \w+|I hear)\b.*\bI(?:'ll| will| can)\b|\bI(?:'ll| will| can)\b.*\b(?:once|until|as soon as) (?:you|I hear)\b/,
  /\bI(?:(?: still|'ll|'d)? need|'d like) (?:you|your|a decision|access|approval|permission)\b|\bI need\b.*\b(?:from you|before I can)\b/,
  /\bI need (?!to )\w.*\bto (?:continue|proceed|go on|finish)\b/,
  /\bI(?: am|'m) (?:blocked|stuck)\b|(?<!no longer |not )\bblocked (?:on|by|until)\b/,
  /\b(?:can't|cannot|unable to) (?:go (?:any )?(?:further|on)|continue|proceed|finish)\b/,
  /\b(?:wait(?:ing)? (?:for|on)|await(?:ing)?) (?:you\b|your|(?:user|human) |approval|confirmation|a decision)/,
);
export const WAIT = anyOf(
  /\b(?:I(?:'ll| will|'m)|am|(?:now|still)(?= waiting)) (?:just |now |still |keep )?wait(?:ing)?\b|\bstanding by\b|\bon hold\b/,
  /(?:\bI'll|(?:\bI |\band |^)will) (?:resume|continue|report|check (?:back|again)|pick \w+ up|let you know|update you|be notified).{0,60}\b(?:when|once|after|as soon as|in \w+ (?:sec|min|hour)\w*|in \d)/,
  // A step that hangs on an event, not on the agent's own work.
  /\b(?:I'll|I will|and will) .{1,60}\b(?:once|when|as soon as) (?!I\b).{1,30}\b(?:green|done|ready|finishes|completes|arrives|lands)\b|^checking back\b/,
  /(?:^|; )(?:waiting|awaiting|pausing|paused)\b|\bnothing (?:\w+ ){0,4}to do until\b/,
);

/** The agent names a next step of its own. */
export const PROMISE = anyOf(
  /\bI(?:(?:'ll| will)(?! leave| keep the| stop| be | not| mention)|(?:'m| am) (?:now )?(?:going|about) to| need to| still (?:need|have) to)\b/,
  /\blet me (?!know|be |summari[sz]e|recap|explain|walk you)|\blet's (?!hope|say|recap)|\bI want to (?!note|mention|flag|point|highlight|call out|be )/,
  /\b(?:next,? I|next up|moving on|my (?:plan|next step)|(?:is|are|comes?) next\b(?! to)|(?:I am|I'm|still) (?:now )?working)\b/,
);
/** These announce a step only as the last thing said. */
export const LEAD_IN = anyOf(
  /\bI should (?!note|mention|add that|point)|\bwe(?:'ll| will| need to) (?!need|be|have|want)|\bit's time to\b|\bthe next (?:thing|step is)\b/,
  /\bI(?:'m| am) (?:now |currently )?(?!\w+thing|leaving|keeping|stopping|assuming|using|treating|flagging|noting|mentioning|seeing|guessing)\w+ing\b/,
  /^(?:(?:now|then),? (?:(?!\w+thing)\w+ing|for|on ?to|to|I (?!have|see|understand|get)\w+)|next(?! steps| time|,? you)|time to|about to|going to|on ?to|on it|will do|one (?:moment|sec\w*))\b/,
  // A fragment with no verb of its own: "Docs next", "Now the parser", "Creating the file now".
  /^(?:\S+ ){1,4}next\.?$|^(?:now|then),? the \S+(?: \S*[^s\s.])?\.?$|^(?!\w+thing)\w+ing (?:the|an?|it|them|that|this|those) (?:\S*[^s\s] ){0,3}(?:\S+ first|now|again)\.?$/,
  // "Running the tests", but not "Running the tests shows no failures".
  /(?:^|[;—] ?)(?:continuing|resuming|carrying on|proceeding|starting|(?:re-?)?(?:runn|check|read|try|build)ing|working|fixing|looking|adding|updating|applying|patching|writing|implementing|verifying|searching|inspecting|investigating|digging)\b(?! as | good| fine| well)(?!(?:(?! (?:if|whether|that|why|what) ).)* (?:is|are|was|were|g[ia]ves?|show(?:s|ed)|confirm(?:s|ed)|returns|passe[sd]|prints|works|would|will|should|no longer|now \w+s|\w+(?:s|ed) (?:the|an?|it))\b)/,
);
export const SHORTFALL = anyOf(
  /(?<!\b(?:was|were|which|0|none|nothing)(?: is| are)? )\bstill (?:fail\w*|broken|to do|needs?|left|missing)\b/,
  /\bnot (?:yet )?(?:done|finished|complete|implemented)\b|\b(?:almost|nearly|partly|partially|half) (?:done|finished|complete|applied|implemented|fixed)\b/,
  /\b(?:have|has|is|are|did)(?:n't| not) (?:yet )?(?:finish|done|complete|pass|(?:been )?(?:started|written) yet)|\bI have(?:n't| not) (?:yet\b|(?:run|started|written) .{1,60} yet\b)/,
  /\bremains? to be\b|^remaining(?: work| steps| tasks)?:(?! no)|(?<!\b(?:no|nothing) [\w ]{0,20}|warnings? )\b(?:left to do\b|(?:remains?|to go(?<!(?:good|ready) to go))\.?$)/,
  /\b(?:step|part|phase) (\d+) of (?!\1\b)\d|\b\w+ of (?:the )?\w+ .{0,40}\bso far\b|^progress so far\b/,
  /^(?:almost there|what(?:'s left| remains) is|that leaves (?!no))|\b(?:\d+|one|two|three|four|five|few) more \w+ to \w|\b(?:just|only) [\w ]{1,30} left\.?$/,
  /(?:\bhaven't|\bdoesn't|\bisn't) (?!(?:been )?(?:commit|push|merge|deploy|open|publish|release))\w[\w ]{0,40} yet\b/,
);
/** What is left is said to be someone else's, or no part of the task. */
export const SET_ASIDE =
  /\b(?:unrelated|pre-?existing|out of scope|outside (?:of )?(?:this|the) (?:scope|task|ticket|change)|not part of|on (?:main|master) (?:too|as well))\b/i;
/** Not being able to run or check something is a caveat. This is the task itself. */
export const GIVING_UP =
  /\b(?:unable to|(?:\w+n't|not) (?:been )?able to|could(?:n't| not)|can't|cannot|failed to) (?:fix|get|complete|resolve|solve|figure out|find a (?:way|fix|solution))\b|\bout of (?:ideas|options|time)\b|\bgiv(?:e|ing) up[.!]|\bnone (?:of \w+ )?(?:work|fix|help)(?:e?s|ed)\b/i;
