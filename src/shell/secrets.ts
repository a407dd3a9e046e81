import { HOLE } from '../holes.ts';
import type { State } from './state.ts';

/** Notes that text leaves the machine for `destination`, if a secret is in it. */
export function sendToNetwork(state: State, destination: string, text: string | undefined): void {
  const secret = text?.includes(HOLE.credential)
    ? 'a key or credential file'
    : text?.includes(HOLE.dotenv)
      ? 'an .env file'
      : undefined;
  const local =
    /^(?:\w+:\/\/|\/dev\/\w+\/)?(?:localhost|127\.0\.0\.1|\[::1\])(?::\d*)?(?:\/|$)/.test(
      destination,
    );
  if (secret && !local) state.emit({ kind: 'send-secret', detail: `${secret} to ${destination}` });
}
