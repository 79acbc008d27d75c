/** Whether all of `text` fits `pattern`, in which `*` matches any run of characters and nothing else is special. */
export function globMatcher(pattern: string): (text: string) => boolean {
  const [head = '', ...middle] = pattern.split('*');
  const tail = middle.pop();
  if (tail === undefined) return (text) => text === pattern;
  return (text) => {
    if (!text.startsWith(head) || !text.endsWith(tail)) return false;
    let offset = head.length;
    for (const piece of middle) {
      const found = text.indexOf(piece, offset);
      if (found < 0) return false;
      offset = found + piece.length;
    }
    return offset <= text.length - tail.length;
  };
}
