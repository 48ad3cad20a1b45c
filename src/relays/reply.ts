import * as z from 'zod';
import { maybe, parseJson } from '../domain/json.ts';
import type { RelayFault } from './client.ts';

export interface Reply {
  /** The method and path that were asked for. */
  route: string;
  status: number;
  headers: Headers;
  text: string;
}

/** Relays word their errors in several shapes. */
const complaintSchema = z.object({
  success: maybe(z.boolean()),
  message: maybe(z.string()),
  error: maybe(z.union([z.string(), z.object({ message: z.string() }).transform((error) => error.message)])),
});

/** Why a reply is not a success, if it is not. */
export function faultIn(reply: Reply): { fault: RelayFault; message: string } | undefined {
  const { route, status } = reply;
  if (status >= 300 && status < 400) return redirectFault(reply);
  const isPage = isHtml(reply);
  const complaint = complaintSchema.safeParse(parseJson(reply.text)).data;
  const words = isPage ? titleOf(reply.text) : complaint ? (complaint.error ?? complaint.message) : reply.text.trim();
  const detail = `(HTTP ${status}${words ? `: ${words}` : ''})`;

  if (status === 401 || status === 403) {
    const who = isPage ? 'A proxy in front of the relay refused the request' : 'The relay refused the key';
    return { fault: 'refused_key', message: `${who} ${detail}` };
  }
  if (status === 404 && complaint) return { fault: 'not_found', message: `${route} found nothing ${detail}` };
  if (status === 404 || status === 405 || status === 501) {
    return { fault: 'unsupported', message: `The relay has no route ${route} ${detail}` };
  }
  if (isPage) return { fault: 'bad_reply', message: `An HTML page came back in place of the relay's reply ${detail}` };
  if (status >= 400 || complaint?.success === false) {
    // A gateway's error, or one that the relay did not word, does not say whether the request was carried out.
    const isUnsure = status >= 504 || (status >= 500 && status !== 503 && !complaint);
    return {
      fault: isUnsure ? 'bad_reply' : 'rejected',
      message: `The relay reported a failure for ${route} ${detail}`,
    };
  }
  return undefined;
}

/** Only the host is named: a sign-in address carries tokens. */
function redirectFault({ status, headers }: Reply): { fault: RelayFault; message: string } {
  const location = headers.get('location') ?? '';
  if (/\.cloudflareaccess\.com\b|\/cdn-cgi\/access\//.test(location)) {
    return {
      fault: 'refused_key',
      message: 'Cloudflare Access asks for a sign-in: put a service token that it accepts in the relay\'s "headers"',
    };
  }
  const target = URL.canParse(location) ? new URL(location).origin : 'another path';
  return { fault: 'bad_reply', message: `The relay's address redirects to ${target} (HTTP ${status})` };
}

/** Some servers label any text as HTML, and a log may quote a page, so it takes both the label and a tag. */
function isHtml({ status, headers, text }: Reply): boolean {
  const start = text.slice(0, 200).trimStart();
  const label = headers.get('content-type') ?? '';
  if (label.includes('html')) return start.startsWith('<');
  return (status >= 400 || !label) && /^<(?:!doctype|html)/i.test(start);
}

function titleOf(html: string): string | undefined {
  return /<title>([^<]{1,200})<\/title>/i.exec(html)?.[1]?.trim();
}
