// Which elements have listeners of their own, as the browser has reported.

/** @type {WeakSet<Node>} */
export const pointerListeners = new WeakSet();

/** Of those, the ones that hear only the pointer's coming. @type {WeakSet<Node>} */
export const hoverListeners = new WeakSet();

/** Fields that listen for keys as a mask does. @type {WeakSet<Node>} */
export const keyListeners = new WeakSet();
