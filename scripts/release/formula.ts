import { archiveName } from "../../lib/programs/install/names.ts";
import project from "../../package.json" with { type: "json" };

const SYSTEMS = { macos: "on_macos", linux: "on_linux" };
const PROCESSORS = { arm64: "on_arm", x64: "on_intel" };

/** The Homebrew formula for those archives that have a digest, by file name. */
export function formula(address: string, digests: Map<string, string>): string {
  const { version, description } = project;
  const blocks = Object.entries(SYSTEMS).flatMap(([system, onSystem]) => {
    const sources = Object.entries(PROCESSORS).flatMap(([arch, onProcessor]) => {
      const name = archiveName(version, `${system}-${arch}`);
      if (!digests.has(name)) return [];
      const url = `${address}/download/v${version}/${name}`;
      return [`    ${onProcessor} do`, `      url "${url}"`, `      sha256 "${digests.get(name)}"`, "    end"];
    });
    return sources.length > 0 ? [`  ${onSystem} do`, ...sources, "  end", ""] : [];
  });
  return `class Mercury < Formula
  desc "${description.replace(/^An? /, "")}"
  homepage "${address.replace(/\/releases$/, "")}"
  version "${version}"

${blocks.join("\n")}
  def install
    libexec.install Dir["*"]
    bin.install_symlink libexec/"mercury"
    generate_completions_from_executable(bin/"mercury", "completions")
  end

  test do
    assert_equal "mercury #{version}", shell_output("#{bin}/mercury --version").strip
  end
end
`;
}
