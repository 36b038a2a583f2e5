// Points are [x, y, z]. A transform is its three axes and then its origin.

export const IDENTITY = [[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 0, 0]];

export const triples = flat => Array.from({ length: flat.length / 3 }, (_, n) => flat.slice(3 * n, 3 * n + 3));
export const scaled = (vector, factor) => vector.map(part => part * factor);
export const add = (...vectors) => vectors.reduce((a, b) => [a[0] + b[0], a[1] + b[1], a[2] + b[2]]);
export const subtract = (a, b) => add(a, scaled(b, -1));
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
export const length = vector => Math.hypot(...vector);
export const unit = vector => scaled(vector, 1 / (length(vector) || 1));

const turned = ([x, y, z], vector) => add(scaled(x, vector[0]), scaled(y, vector[1]), scaled(z, vector[2]));
export const moved = (transform, point) => add(turned(transform, point), transform[3]);

/** `inner`, and then `outer`, as a 4×4 matrix by columns. */
export const matrixOf = (outer, inner) =>
  [...inner.slice(0, 3).flatMap(axis => [...turned(outer, axis), 0]), ...moved(outer, inner[3]), 1];

/** A unit vector at right angles to a direction. It is the same for the opposite direction. */
export function perpendicular(direction, preferred = [0, 0, 0]) {
  const across = vector => subtract(vector, scaled(direction, dot(vector, direction)));
  if (length(across(preferred)) > 0.2 * length(preferred)) return unit(across(preferred));
  return unit(across(IDENTITY.find(axis => Math.abs(dot(axis, direction)) < 0.7)));
}

/** The box round some points, and the ball round that box. */
export function boundsOf(points) {
  const extreme = pick => [0, 1, 2].map(axis => points.reduce((best, point) => pick(best, point[axis]), points[0][axis]));
  const low = extreme(Math.min), high = extreme(Math.max);
  return { low, high, centre: scaled(add(low, high), 0.5), radius: length(subtract(high, low)) / 2 };
}
