import { expect, it } from 'vitest';
import { run, timeOf } from '../../../../cli/report/index.ts';

it('reads a length of time as that long ago, and a date as local', () => {
  expect(timeOf('since', '1h30m', 6_000_000)).toBe(600_000);
  expect(timeOf('since', '2030-01-07', 0)).toBe(new Date(2030, 0, 7).getTime());
  expect(timeOf('since', '2030-01-07T08:00Z', 0)).toBe(Date.UTC(2030, 0, 7, 8));
});

it.each(['12', 'yesterday', '2030-13-45'])('refuses %j', (text) => {
  expect(() => timeOf('since', text, 0)).toThrow('--since expects');
});

it('refuses a period that runs backwards, in the words of its own options', async () => {
  await expect(run(['--since', '1h', '--until', '2h'])).rejects.toThrow('--since must be earlier than --until');
  await expect(run(['--since', '2999-01-01'])).rejects.toThrow('--since must be earlier than now');
});
