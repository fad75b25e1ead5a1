// The shadow roots that a script cannot find by itself.

/** By host. The browser tells of them through the engine. @type {WeakMap<Node, ShadowRoot>} */
export const closedRoots = new WeakMap();
