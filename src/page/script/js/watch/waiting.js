// Waits for the page's next task, frame or change.

import { changeWaiters, hasTimerDue, ownFrame, ownTimer } from "./timers.js";

/** Off-screen frames get no animation frames. */
const FRAME_CAP_MS = 50;

/** @returns {Promise<void>} */
export const nextTask = () =>
  new Promise((resolve) => {
    const channel = new MessageChannel();
    channel.port1.onmessage = () => resolve(channel.port1.close());
    channel.port2.postMessage(0);
  });

/** Resolves after the next frame's callbacks have run. */
export async function nextFrame() {
  await new Promise((resolve) => {
    const timer = ownTimer(() => resolve(0), FRAME_CAP_MS);
    ownFrame(() => resolve(clearTimeout(timer)));
  });
  await nextTask();
}

/** @param {number} ms @returns {Promise<void>} resolves at the next mutation, or after `ms` */
export const nextChange = (ms) =>
  new Promise((resolve) => {
    const wake = () => {
      changeWaiters.delete(wake);
      clearTimeout(timer);
      resolve();
    };
    const timer = ownTimer(wake, ms);
    changeWaiters.add(wake);
  });

/**
 * Waits a frame and, where the page has set timers since `pageTimerCount` gave `timers`, up to `limitMs` more.
 * @param {number} timers @param {number} limitMs @param {() => boolean} isOver
 */
export async function awaitTimersSince(timers, limitMs, isOver = () => false) {
  const end = performance.now() + limitMs;
  do await nextFrame();
  while (hasTimerDue(timers, end) && performance.now() < end && !isOver());
}
