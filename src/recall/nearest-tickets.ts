/** One byte for each dimension. A cosine does not depend on the scale, so that is not kept. It is a stored format. */
export function packVector(vector: number[]): Int8Array {
  const largest = vector.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  return new Int8Array(vector.map((value) => Math.round((127 * value) / largest)));
}

/** The cosine of the angle between two vectors, or 0 if either is all zeros. */
function cosine(a: Float64Array, lengthOfA: number, b: Int8Array): number {
  let product = 0;
  let squares = 0;
  for (let index = 0; index < b.length; index++) {
    const value = b[index] as number;
    product += value * (a[index] as number);
    squares += value * value;
  }
  return product / (lengthOfA * Math.sqrt(squares)) || 0;
}

/** Keeps the `limit` tickets whose vectors are nearest to one vector. Of equals, it keeps those added first. */
export function nearestTickets<Ticket>(vector: number[], limit: number) {
  const query = Float64Array.from(vector);
  const length = Math.hypot(...vector);
  const best: { ticket: Ticket; similarity: number }[] = [];
  return {
    /** Nearest first. */
    best,
    add(ticket: Ticket, packed: Int8Array): void {
      const similarity = cosine(query, length, packed);
      const place = best.findLastIndex((other) => other.similarity >= similarity) + 1;
      if (place >= limit) return;
      best.splice(place, 0, { ticket, similarity });
      if (best.length > limit) best.pop();
    },
  };
}
