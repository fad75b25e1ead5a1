/** The argument of `startEngine`: the name of the events that pass between the engine and `page_world.js`. */
declare const signal: string;
