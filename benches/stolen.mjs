// A virtual machine can look idle while its host is busy, and that spoils a run.
import { readFileSync } from "node:fs";

/** From user time to stolen time. */
const processorTicks = () => readFileSync("/proc/stat", "utf8").split(/\s+/).slice(1, 9).map(Number);
const ticksAtStart = processorTicks();

export function printStolenTime() {
  const spent = processorTicks().map((ticks, i) => ticks - ticksAtStart[i]);
  const share = spent[7] / spent.reduce((sum, ticks) => sum + ticks);
  console.log(`\nThe machine's host took ${(100 * share).toFixed(1)}% of the processor time.`);
}
