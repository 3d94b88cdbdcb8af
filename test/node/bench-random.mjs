// Random choices and filler text for the benchmarks' generators.  The same seed always gives the same results.

const WORDS = `account address amount balance batch billing branch campaign carrier category channel
  charge city claim comment contract country coupon currency customer delivery deposit device discount
  event invoice item label ledger licence location margin member message method order owner package
  partner payment period plan policy price product project quantity rate reason refund region release
  report review route segment session shipment source status store supplier team ticket vendor`.split(/\s+/);

const GLUE = "the of a for with that is when each in to this by or".split(" ");

export class Random {
  constructor(seed) {
    this.state = Math.imul(seed + 1, 0x85ebca6b);
  }

  // Returns an integer from 0 to limit - 1.
  below(limit) {
    this.state = (this.state + 0x9e3779b9) | 0;
    let mixed = Math.imul(this.state ^ (this.state >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((mixed ^ (mixed >>> 15)) >>> 0) % limit;
  }

  percent(chance) {
    return this.below(100) < chance;
  }

  pick(choices) {
    return choices[this.below(choices.length)];
  }

  // Returns an array of between "least" and "most" results of make(index).
  several(least, most, make) {
    return Array.from({ length: least + this.below(most - least + 1) }, (_, index) => make(index));
  }

  word() {
    return this.pick(WORDS);
  }

  // Returns a snake_case name that is not in the set "taken", and adds it there.
  newName(taken) {
    let name = `${this.word()}_${this.word()}`;
    while (taken.has(name)) name += `_${this.word()}`;
    taken.add(name);
    return name;
  }

  sentence() {
    return `The ${this.several(2, 5, () => `${this.word()} ${this.pick(GLUE)}`).join(" ")} ${this.word()}.`;
  }
}
