/**
 * Whether progress text is a piece of a model's stream and not a whole message. A piece is recognised by a space at
 * its start or end.
 */
export const isStreamed = (progress: string) => /^\s|[ ]$/.test(progress);
