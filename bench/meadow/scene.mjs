// The scene that both renderers draw: the real pack on level ground, seen from its middle at eye height.
import { turnedAbout } from "../../tests/web/support/plants.mjs";

export const view = { eye: [1024, 1.7, 1024], fieldOfViewDeg: 55, hour: 16.4 };

// Scales make the grass 0.4 to 0.8 m tall and the trees 8 to 13 m.
export const kinds = {
  grass: { count: 200_000, rangeM: [0, 120], scales: { Grass_Common_Tall: 0.35, Grass_Wispy_Short: 0.55 } },
  trees: { count: 20_000, rangeM: [20, 1000], scales: { CommonTree_3: 1.15, Pine_5: 1.2 } },
};

/** Evenly spread and the same every time, nearest first. `share` thins them. */
export function placements(share = 1) {
  let state = 1;
  const random = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
  return Object.entries(kinds).flatMap(([kind, { count, rangeM, scales }]) =>
    Array.from({ length: count * share }, (_, index) => {
      const [near, far] = rangeM;
      const distanceM = Math.sqrt(
        near ** 2 + ((index + random()) / (count * share)) * (far ** 2 - near ** 2),
      );
      const bearing = 2 * Math.PI * random();
      const [model, scale] = Object.entries(scales)[index % 2];
      return {
        kind,
        model,
        distanceM,
        position: [
          view.eye[0] + distanceM * Math.sin(bearing),
          0,
          view.eye[2] - distanceM * Math.cos(bearing),
        ],
        scale: scale * (0.8 + 0.4 * random()),
        rotation: turnedAbout([0, 1, 0], 2 * Math.PI * random()),
        random: Math.floor(random() * 2 ** 16) * 2 ** 16 + Math.floor(random() * 2 ** 16),
      };
    }),
  );
}
