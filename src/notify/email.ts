import type { EmailSettings } from '../config/channel.ts';
import { within } from '../deadline.ts';
import type { AlertEvent } from '../domain/alert.ts';
import { clip, errorMessage } from '../domain/text.ts';
import type { Channel } from './channel.ts';
import { quote, SEND_TIMEOUT } from './http.ts';
import { DeliveryError } from './notifier.ts';
import { alertText, headlineOf } from './plain-text.ts';

const MAX_SUBJECT_CHARS = 200;
const MAX_BODY_CHARS = 200_000;

/** Cloudflare's codes for a bad message, sender or recipient. Any other failure may pass. */
const PERMANENT_CODE = /^E_(VALIDATION|FIELD|TOO_MANY|SENDER|RECIPIENT|CONTENT|HEADER|ACCOUNT)/;
/** The binding's own restrictions on addresses can come with no code. */
const PERMANENT_WORDS = /not allowed|not (a )?verified/i;

const TAGS: Partial<Record<AlertEvent, string>> = {
  update: 'update',
  repeat: 'still open',
  acknowledge: 'acknowledged',
  resolve: 'resolved',
};

/** Plain text only, so nothing an agent wrote can become markup. */
export function emailChannel({ emailFrom, emailTo }: EmailSettings, binding: SendEmail | undefined): Channel {
  return {
    ignores: ({ quiet = false }) => quiet,
    async send(alert, { link }) {
      if (!binding) {
        throw new DeliveryError('Email needs a send_email binding named EMAIL in wrangler.toml', { permanent: true });
      }
      const subject = `[${TAGS[alert.event] ?? alert.incident.severity}] ${headlineOf(alert)}`;
      const message = {
        from: { name: 'Progress Tracker', email: emailFrom },
        to: emailTo,
        subject: clip(subject, MAX_SUBJECT_CHARS),
        text: `${clip(alertText(alert, link), MAX_BODY_CHARS)}\n${alert.notice ? '' : `\nIncident ${alert.incident.id}\n`}`,
      };
      try {
        await within(SEND_TIMEOUT, 'the service', binding.send(message));
      } catch (error) {
        throw failureOf(error);
      }
      return {};
    },
    async probe() {
      return 'the addresses are well formed; not tried, since only the deployed Worker can send mail';
    },
  };
}

function failureOf(error: unknown): DeliveryError {
  const code = error instanceof Error && 'code' in error ? String(error.code) : '';
  return new DeliveryError(`The email was not sent: ${quote(errorMessage(error))}${code && ` (${code})`}`, {
    permanent: code ? PERMANENT_CODE.test(code) : PERMANENT_WORDS.test(errorMessage(error)),
  });
}
