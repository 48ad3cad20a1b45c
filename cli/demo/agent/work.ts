/** Lists whose lengths share no factor, so that a combination takes hours to come round again. */
const MODULES = 'cart orders invoice shipping coupons catalog session refunds wishlist ledger reviews'.split(' ');
const VERBS = 'format validate merge resolve archive compute describe'.split(' ');
const NOUNS =
  'Total Address Currency Discount Receipt Quantity Customer Weight Voucher Balance Parcel Locale Stock'.split(' ');
const STEPS_PER_CHANGE = 3;

export const FAILING_COMMAND = 'npm run migrate';

/** What the looping agent does over and over. */
export const LOOP_STEP = [
  `$ ${FAILING_COMMAND}`,
  '  Migration 014_add_index is waiting for a lock. Nothing was applied.',
];

/** Step number `index` of make-believe work that gets somewhere: search, edit, test, and on to the next change. */
export function workStep(index: number): string[] {
  const change = Math.floor(index / STEPS_PER_CHANGE);
  const pick = (words: string[]): string => words[change % words.length] ?? '';
  const [area, name] = [pick(MODULES), pick(VERBS) + pick(NOUNS)];
  const steps = [
    [`$ grep -rn ${name} src`, `  src/${area}.ts: export function ${name}(input)`],
    [`$ git apply ${area}-${name}.patch`, `  Rewrote ${name} in src/${area}.ts`],
    [`$ npm test -- ${area} -t ${name}`, `  ${change + 12} passed`],
  ];
  return steps[index % STEPS_PER_CHANGE] ?? [];
}
