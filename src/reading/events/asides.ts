const ASIDES = ['system-reminder', 'hook_context', 'ide_opened_file', 'ide_selection'];
/** These mark what the user pasted, which stays. */
const PASTE_TAG = /<\/?pasted_content(?: [^>\n]{0,200})?>\n?/g;

function withoutTag(text: string, tag: string): string {
  const [first = '', ...parts] = text.split(`<${tag}>`);
  const close = `</${tag}>`;
  const rest = parts.map((part) => {
    const end = part.indexOf(close);
    return end < 0 ? `<${tag}>${part}` : part.slice(end + close.length);
  });
  return first + rest.join('');
}

/** Takes out what a CLI adds to a prompt or a result for its model: instructions, and our own replies to its hooks. */
export function withoutAsides(text: string): string {
  return ASIDES.reduce(withoutTag, text).replace(PASTE_TAG, '');
}
