import { createContext, useContext } from 'hono/jsx';
import type { Session } from './session.ts';

/** Who is looking at which page, and when. */
export interface Viewer {
  session?: Session;
  /** The page's path and query. */
  here: string;
  now: number;
}

export const ViewerContext = createContext<Viewer>({ here: '/', now: 0 });

export function useViewer(): Viewer {
  return useContext(ViewerContext);
}
