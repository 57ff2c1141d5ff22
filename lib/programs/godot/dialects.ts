// Everything that differs between Godot 3 and Godot 4.

export interface Dialect {
  major: number;
  /** `config_version` in the `project.godot` that it writes. */
  configVersions: number[];
  /** Names to look for on PATH, best first. */
  programs: string[];
  /** The names of separate builds that have no display. They are preferred for headless work. */
  serverPrograms: string[];
  headlessFlags: string[];
  /** These import the assets and register the `class_name`s, then quit. */
  importFlags: string[];
  quitAfterFlags(frames: number): string[];
  /** Added to the frozen copy's `override.cfg`. */
  overrides?: string;
  shaderExtensions: string[];
  compilesShadersHeadless: boolean;
  /** GDScript for the drivers. */
  code: {
    onFrame: string;
    instantiate: string;
    parseJson: string;
    clock: string;
    noVsync: string;
    /** Leaves the root viewport's picture in `image`. */
    grabScreen: string[];
    /** Compiles `shader`, and gives its uniforms. */
    uniforms: string;
    drawCalls: string;
  };
}

/** The newest comes first, and is assumed when a project does not say. */
export const DIALECTS: Dialect[] = [
  {
    major: 4,
    configVersions: [5],
    programs: ["godot4", "godot", "godot-mono"],
    serverPrograms: [],
    headlessFlags: ["--headless"],
    // Before 4.2 there is no `--import`, and the two flags that it implies do the work.
    importFlags: ["--import", "--editor", "--quit"],
    quitAfterFlags: (frames) => ["--quit-after", String(frames)],
    shaderExtensions: [".gdshader"],
    compilesShadersHeadless: true,
    code: {
      onFrame: "_process",
      instantiate: "instantiate",
      parseJson: "JSON.parse_string",
      clock: "Time",
      noVsync: "DisplayServer.window_set_vsync_mode(DisplayServer.VSYNC_DISABLED)",
      grabScreen: ["var image = root.get_texture().get_image()"],
      uniforms: "shader.get_shader_uniform_list()",
      drawCalls: "Performance.get_monitor(Performance.RENDER_TOTAL_DRAW_CALLS_IN_FRAME)",
    },
  },
  {
    major: 3,
    configVersions: [3, 4],
    programs: ["godot3", "godot"],
    serverPrograms: ["godot3-server", "godot3-headless", "godot-headless"],
    headlessFlags: ["--no-window"],
    importFlags: ["--editor", "--quit"],
    quitAfterFlags: () => [],
    // It opens its own log before it makes the user directory, and reports an error if that is new.
    overrides: "[logging]\nfile_logging/enable_file_logging=false\nfile_logging/enable_file_logging.pc=false",
    shaderExtensions: [".shader", ".gdshader"],
    compilesShadersHeadless: false,
    code: {
      onFrame: "_idle",
      instantiate: "instance",
      parseJson: "parse_json",
      clock: "OS",
      noVsync: "OS.vsync_enabled = false",
      grabScreen: ["var image = root.get_texture().get_data()", "image.flip_y()"],
      uniforms: "VisualServer.shader_get_param_list(shader.get_rid())",
      drawCalls: "Performance.get_monitor(Performance.RENDER_DRAW_CALLS_IN_FRAME)"
        + " + Performance.get_monitor(Performance.RENDER_2D_DRAW_CALLS_IN_FRAME)",
    },
  },
];
