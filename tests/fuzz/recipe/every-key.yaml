heightmap: {file: a.raw, cell_size_m: [1, 2], height_range_m: [0, 9], size: [8, 8], nodata_value: none, scale: 2}
window: {centre_m: [4, 4], size_m: 2}
sea_level_m: 1
nodata: sea
masks: {flow: d8, cavity_radius_m: 4}
mask_images: {wear: {file: a.png, channel: red}}
surface: {texture_size: 64}
layers:
  - {name: a, role: grass, tint: "#aabbcc", size_m: 2}
  - name: b
    where:
      - &north {aspect_deg: {above: 300, below: [20, 40]}, noise: 1, patches: 0.5}
      - {flow_m2: {above: [1, 9]}, wear: {below: 0.5}, image: b.png}
  - {name: c, where: *north}
