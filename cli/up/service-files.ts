export interface Service {
  /** The program and its arguments. */
  command: string[];
  variables: Record<string, string>;
  /** For launchd, which keeps no log of its own. */
  logPath: string;
}

export const LAUNCHD_LABEL = 'dev.progress-tracker.up';
const RESTART_SECONDS = 10;

export function systemdUnit({ command, variables }: Service): string {
  // systemd reads C's escapes, which take in JSON's, and gives % a meaning of its own.
  const quoted = (text: string): string => JSON.stringify(text).replaceAll('%', '%%');
  const environment = Object.entries(variables).map(([name, value]) => `Environment=${quoted(`${name}=${value}`)}`);
  return `[Unit]
Description=Progress Tracker

[Service]
ExecStart=${command.map((word) => quoted(word).replaceAll('$', '$$$$')).join(' ')}
${environment.join('\n')}
Restart=always
RestartSec=${RESTART_SECONDS}
# A tmux server that it started, with the agents in it, must outlive it.
KillMode=process

[Install]
WantedBy=default.target
`;
}

export function launchdAgent({ command, variables, logPath }: Service): string {
  const escaped = (text: string): string => text.replace(/[&<>]/g, (char) => `&#${char.charCodeAt(0)};`);
  const string = (text: string): string => `<string>${escaped(text)}</string>`;
  const environment = Object.entries(variables).map(([name, value]) => `<key>${escaped(name)}</key>${string(value)}`);
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${string(LAUNCHD_LABEL)}
  <key>ProgramArguments</key>
  <array>
    ${command.map(string).join('\n    ')}
  </array>
  <key>EnvironmentVariables</key>
  <dict>
    ${environment.join('\n    ')}
  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><true/>
  <key>ThrottleInterval</key><integer>${RESTART_SECONDS}</integer>
  <key>AbandonProcessGroup</key><true/>
  <key>StandardOutPath</key>${string(logPath)}
  <key>StandardErrorPath</key>${string(logPath)}
</dict>
</plist>
`;
}
