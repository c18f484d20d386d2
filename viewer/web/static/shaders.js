// The three programs: a painted surface, plain triangles, and dots and lines.

const VIEWING = `#version 300 es
precision highp float;
uniform mat3 axes;
uniform vec3 eye;
uniform vec4 lens; // The focal length over half the width and height; the near and far planes.
vec3 seen(vec3 point) { return (point - eye) * axes; }
vec4 projected(vec3 at) {
  return vec4(lens.xy * at.xy, -((lens.w + lens.z) * at.z + 2. * lens.w * lens.z) / (lens.w - lens.z), -at.z);
}
`;

const LIGHTING = `#version 300 es
precision highp float;
out vec4 pixel;
vec3 lit(vec3 colour, vec3 normal) {
  if (normal == vec3(0)) return colour;
  normal = normalize(normal.z < 0. ? -normal : normal);
  float light = .13 + .25 * normal.z + .62 * max(dot(normal, normalize(vec3(-.35, .55, .76))), 0.);
  return colour * pow(light, 1. / 2.2);
}
`;

export const SHADERS = {
  surface: {
    vertex: `${VIEWING}
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in mat3 colours;
layout(location = 5) in vec3 weights;
layout(location = 6) in vec4 tint;
layout(location = 7) in vec3 place;
out vec3 facing, share, inDisc;
out mat3 paint;
out vec4 over;
void main() {
  gl_Position = projected(seen(position));
  facing = normal * axes; paint = colours; share = weights; over = tint; inDisc = place;
}`,
    fragment: `${LIGHTING}
uniform float grid;
in vec3 facing, share, inDisc;
in mat3 paint;
in vec4 over;
float alike(int a, int b) { return float(distance(paint[a], paint[b]) < .002); }
float line(float value, float width) {
  return clamp(width - abs(value) / max(length(vec2(dFdx(value), dFdy(value))), 1e-6), 0., 1.);
}
void main() {
  vec3 total = mat3(1, alike(0, 1), alike(0, 2), alike(0, 1), 1, alike(1, 2), alike(0, 2), alike(1, 2), 1) * share;
  vec3 colour = total.x >= max(total.y, total.z) ? paint[0] : total.y >= total.z ? paint[1] : paint[2];
  float far = inDisc.z, inside = grid > 0. ? float(far < 1.) : 1.;
  // A vertex that no neighbour reaches adds nothing to the tint, so the rest is scaled up.
  float cover = clamp(grid > 0. ? 50. * over.a : over.a, 0., 1.) * inside;
  colour = lit(mix(colour, over.rgb / max(over.a, 1e-4), cover), facing);
  float spokes = max(max(line(inDisc.x, 1.), line(inDisc.y, 1.)), line(abs(inDisc.x) - abs(inDisc.y), 1.));
  // The map jumps at the cut locus, where it falls short of the distance. No spoke is drawn there.
  spokes *= float(length(inDisc.xy) > .9 * far);
  float rings = max(line(far - 1. / 3., 1.), line(far - 2. / 3., 1.));
  float ink = max(float(grid > 0.) * line(far - 1., 2.), float(grid > 1.) * inside * max(spokes, rings));
  pixel = vec4(mix(colour, vec3(1), ink * float(over.a > 0.)), 1);
}`,
  },
  plain: {
    vertex: `${VIEWING}
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec3 colour;
out vec3 facing, paint;
void main() { gl_Position = projected(seen(position)); facing = normal * axes; paint = colour; }`,
    fragment: `${LIGHTING}
in vec3 facing, paint;
void main() { pixel = vec4(lit(paint, facing), 1); }`,
  },
  capsule: {
    vertex: `${VIEWING}
layout(location = 0) in vec3 start;
layout(location = 1) in vec3 end;
layout(location = 2) in vec3 colour;
layout(location = 3) in float radius;
out vec3 paint, at; // In radii: along and across the line, and its length.
void main() {
  vec3 a = seen(start), b = seen(end);
  vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2. - 1., way = b.xy / -b.z - a.xy / -a.z;
  float span = length(way) * -a.z / radius;
  way = span > 0. ? normalize(way) : vec2(1, 0);
  vec3 point = corner.x < 0. ? a : b;
  point += radius * (vec3(corner.x * way + corner.y * vec2(-way.y, way.x), 0) - 1.5 * normalize(point));
  gl_Position = projected(point);
  paint = colour; at = vec3(corner.x < 0. ? -1. : span + 1., corner.y, span);
}`,
    fragment: `${LIGHTING}
in vec3 paint, at;
void main() {
  vec2 off = vec2(at.x - clamp(at.x, 0., at.z), at.y);
  if (dot(off, off) > 1.) discard;
  pixel = vec4(at.z > 0. ? paint : lit(paint, vec3(off, sqrt(1. - dot(off, off)))), 1);
}`,
  },
};
