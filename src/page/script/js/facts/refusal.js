// Why a step cannot be done.

/** Thrown by any function here, and passed to the engine as an error. A transient one is tried again until the time runs out. */
export class Refusal {
  /** @param {string} code @param {string} error @param {{transient?: boolean, tried?: object[]}} [more] */
  constructor(code, error, more) {
    this.refusal = { code, error, ...more };
  }
}

/** @param {string} reason */
export const notYet = (reason) => new Refusal("not_actionable", reason, { transient: true });
