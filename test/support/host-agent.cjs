// A terminal agent for the host's tests. It shows its arguments, echoes each line, and obeys lines that start "do:".
const { appendFileSync } = require('node:fs');

const print = (text) => process.stdout.write(text.replaceAll('\n', '\r\n'));
const held = [];
const ORDERS = {
  exit() {
    print('Error: boom\n');
    process.exit(3);
  },
  quit() {
    print('Resume this session with:\nclaude --resume s-1\n');
    process.exit(0);
  },
  enter() {
    process.chdir('../fix');
  },
  linger() {
    process.on('SIGTERM', () => appendFileSync(`${process.env.HOME}/asked-to-end`, ''));
    print('lingering\n');
  },
  flood: () => print(Array.from({ length: 300 }, (_, index) => `line ${index + 1}\n`).join('')),
  grow: () => held.push(Buffer.alloc(200e6, 1)),
  leak: () => print(`${'x'.repeat(59)} sk-ant-api03-${'Ab1'.repeat(20)}\n${process.env.RELAY_BROKER_API_KEY}\n`),
  save: () => print('KIND: continuity\nACTION: save\n\nParser done; next: write tests\n'),
  hint: () => print('\x1b[2mTry the tests\x1b[0m\n'),
  freeze() {
    print('frozen\n> ');
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
  },
  brackets: () => print('\x1b[?2004h'),
  ask: () => print('Do you want to proceed?\n❯ 1. Yes\n  2. No\n'),
};

appendFileSync(`${process.env.HOME}/launches.jsonl`, `${JSON.stringify(process.argv.slice(2))}\n`);
print('->pty:ready\n> ');
let line = '';
process.stdin.setRawMode(true).setEncoding('utf8');
process.stdin.on('data', (text) => {
  for (const key of text.replaceAll('\x1b', '^[')) {
    if (key === '\r') {
      print('\n');
      if (line.startsWith('do:')) ORDERS[line.slice(3)]();
      else if (line) print(`heard: ${line}\n`);
      if (line !== 'do:ask') print('> ');
      line = '';
    } else if (key === '\x15') {
      print('\r\x1b[K> ');
      line = '';
    } else {
      print(key);
      line += key;
    }
  }
});
