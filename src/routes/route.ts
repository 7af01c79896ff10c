/** How much coordination a run may use. The standard for a correct result is the same on every route. */
export type Route = 'fast' | 'standard' | 'deep';

/** Shallowest first. */
export const ROUTES = ['fast', 'standard', 'deep'] as const satisfies Route[];

export function isDeeper(route: Route, than: Route): boolean {
  return ROUTES.indexOf(route) > ROUTES.indexOf(than);
}

/** Returns the route closest to `wanted` that is not shallower than `current` and not deeper than `maxRoute`. */
export function moveToward(wanted: Route, current: Route, maxRoute: Route): Route {
  const allowed = isDeeper(wanted, maxRoute) ? maxRoute : wanted;
  return isDeeper(allowed, current) ? allowed : current;
}

/** One step deeper, or the same route at `maxRoute`. */
export function deepen(current: Route, maxRoute: Route): Route {
  return moveToward(current === 'fast' ? 'standard' : 'deep', current, maxRoute);
}
