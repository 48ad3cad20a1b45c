import { within } from '../deadline.ts';
import { isForInformation } from '../domain/alert.ts';
import { clip, errorMessage } from '../domain/text.ts';
import type { Fetcher } from '../fetching.ts';
import type { Channel } from './channel.ts';
import { quote, SEND_TIMEOUT } from './http.ts';
import { DeliveryError } from './notifier.ts';
import { briefText, headlineOf } from './plain-text.ts';

const MAX_TITLE_CHARS = 200;
const MAX_BODY_CHARS = 600;

export interface DesktopNotice {
  title: string;
  body: string;
  urgent: boolean;
}

/** The program that runs the Worker on a person's machine. A POST shows a notice, and a GET says whether it could. */
export interface DesktopBinding {
  fetch: Fetcher;
}

export function desktopChannel(binding: DesktopBinding | undefined): Channel {
  async function call(init?: RequestInit): Promise<void> {
    if (!binding) {
      throw new DeliveryError('Desktop notifications need a tracker on your own machine, under "up" or "serve"', {
        permanent: true,
      });
    }
    const response = await within(SEND_TIMEOUT, 'The desktop', binding.fetch('http://desktop/', init)).catch(
      (error: unknown) => {
        throw new DeliveryError(quote(errorMessage(error)), { permanent: false });
      },
    );
    if (!response.ok) throw new DeliveryError(quote(await response.text()), { permanent: true });
  }

  return {
    // A notification cannot be edited, and one more to say that all is well would only interrupt.
    ignores: isForInformation,
    async send(alert) {
      const notice: DesktopNotice = {
        title: clip(headlineOf(alert), MAX_TITLE_CHARS),
        body: clip(briefText(alert), MAX_BODY_CHARS),
        urgent: alert.incident.severity === 'critical',
      };
      await call({ method: 'POST', body: JSON.stringify(notice) });
      return {};
    },
    async probe() {
      await call();
      return 'this machine has what it takes to show a notification; none was shown';
    },
  };
}
