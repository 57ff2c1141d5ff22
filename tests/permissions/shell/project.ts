// A small shop's repository, whose scripts and targets do more than their names say. Nothing in it is ever run.
import { tempWorld } from "../../support/world.ts";

const MAKEFILE = `
REMOTE ?= origin
BUCKET := s3://shop-site
DATA = $(HOME)/shop-data
all: shop
shop: a.c
\t$(CC) $(CFLAGS) -o $@ $<
check: all
\t@./shop --test
clean:
\t-$(RM) shop *.o
\trm -rf $(BUILD_DIR)
sync: check
\tgit pull --ff-only && \\
\t  git push $(REMOTE) HEAD
fresh:
\t$(MAKE) scrub all
scrub: ; git clean -xfd
system: all
\tsudo cp shop /usr/local/bin
upload:
\taws s3 sync dist $(BUCKET)
wipe:
\trm -rf $(DATA)
include docker.mk
`;

const DEV = `#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")/.."
save() { git commit -am wip; git push; }
case "\${1:-}" in
  test) npm test ;;
  lint|fmt) npx eslint . ;;
  save) save ;;
  *) echo "usage: $0 test|lint|save"; exit 2 ;;
esac
`;

export function shopProject() {
  const world = tempWorld({
    "package.json": {
      workspaces: ["packages/*"],
      scripts: {
        "test": "node --test",
        "lint": "eslint .",
        "clean": "rm -rf dist $CACHE_DIR",
        "build": "tsc && cp -r assets dist/",
        "start": "node src/app.js",
        "ship": "npm run build && git push --force origin main",
        "finish": "npm test && npm run ship",
        "bump": "npm version patch",
        "postbump": "git push --follow-tags",
        "site": "vite build && netlify deploy --prod",
        "certs": "sudo cp dev.crt /usr/local/share/ca-certificates/",
        "reset": "rm -rf ~/.shop && npm run build",
      },
    },
    "packages/web/package.json": { scripts: { build: "vite build", sync: "git push origin web" } },
    "Makefile": MAKEFILE,
    "docker.mk": "image:\n\tdocker build -t shop:$(TAG) .\n\tdocker push shop:$(TAG)\n",
    "scripts/dev.sh": DEV,
    "scripts/setup.sh": "#!/bin/sh\nmkdir -p \"$HOME/.shop\"\nrm -rf \"$WORK\"\nnpm ci\n",
    "scripts/provision.sh": "#!/bin/sh\r\ncommand -v psql || sudo apt-get install postgresql\r\n",
    "scripts/backup.sh": "tar czf /tmp/shop.tgz src\ngit push backup --mirror\n",
    "scripts/link.sh": "#!/bin/bash\nBIN=\"$HOME/bin\"\nln -sf \"$PWD/shop\" \"$BIN/shop\"\n",
    "src/app.js": "// TODO: a cart\n",
    "src/util.js": "",
    "tests/cart.sh": "node src/app.js\n",
    "deploy/prod.env": "PASSWORD=made-up\n",
    ".env": "DATABASE_URL=made-up\n",
    ".envrc": "export TOKEN=made-up\n",
    ".env.example": "DATABASE_URL=\n",
    ".gitignore": ".env\n.envrc\n",
  });
  for (const words of [["init"], ["add", "."], ["commit", "-m", "First"]]) world.git(...words);
  return world;
}
