const WIDTH = 30;
const REDRAW_MS = 100;
const CLEAR_LINE = '\r\x1b[K';

export interface Progress {
  advance(bytes: number): void;
  end(): void;
}

/** A bar that redraws itself, on a terminal only. */
export function progressBar(totalBytes: number, stream: Pick<NodeJS.WriteStream, 'isTTY' | 'write'>): Progress {
  let [done, drawnAt] = [0, 0];
  return {
    advance(bytes: number): void {
      done += bytes;
      if (!stream.isTTY || Date.now() - drawnAt < REDRAW_MS) return;
      drawnAt = Date.now();
      const share = Math.min(1, done / (totalBytes || 1));
      const bar = '█'.repeat(Math.round(share * WIDTH)).padEnd(WIDTH, '░');
      stream.write(`${CLEAR_LINE}${bar} ${Math.floor(share * 100)}% of ${Math.ceil(totalBytes / 1e6)} MB`);
    },
    end(): void {
      if (drawnAt) stream.write(CLEAR_LINE);
    },
  };
}
