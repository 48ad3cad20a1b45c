import { createHash } from 'node:crypto';

export type Dice = ReturnType<typeof diceFor>;

/** A stream of its own for each name, so that one part's luck does not depend on how often another was asked. */
export function diceFor(seed: number, name: string) {
  let rolls = 0;
  const roll = () => createHash('sha256').update(`${seed} ${name} ${rolls++}`).digest().readUInt32BE() / 2 ** 32;
  return {
    chance: (odds: number) => roll() < odds,
    between: (min: number, max: number) => min + Math.floor(roll() * (max - min + 1)),
    pick: <Item>(items: readonly Item[]) => items[Math.floor(roll() * items.length)],
  };
}
