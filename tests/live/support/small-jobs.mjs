// Jobs for a small model. `check` is a shell line that must succeed afterwards, and `answer` must match the reply.
export default {
  "look up a setting": {
    files: { "deploy.yml": "region: eu-west-2\nreplicas: 7\nimage: shop:3.1\n" },
    prompt: "How many replicas does deploy.yml ask for?",
    answer: /\b(7|seven)\b/i,
  },
  "write a script": {
    files: { "notes.txt": "Nothing yet.\n" },
    prompt: "Create hello.py, which prints Good morning.",
    check: "python3 hello.py | grep -q 'Good morning'",
  },
  "turn a flag off": {
    files: { "app.ini": "[server]\nverbose = true\ncache = true\nworkers = 4\n" },
    prompt: "Turn off the cache in app.ini.",
    check: "grep -qix 'cache = false' app.ini && grep -qx 'verbose = true' app.ini && grep -qx 'workers = 4' app.ini",
  },
  "find a message": {
    files: {
      "lib/one.py": "LIMIT = 3\n",
      "lib/two.py": "raise OSError('disk quota reached')\n",
      "lib/three.py": "print('ready')\n",
    },
    prompt: "Which file contains the text 'disk quota reached'?",
    answer: /two\.py/,
  },
  "count with a command": {
    files: { "visits.log": Array.from({ length: 137 }, (_, number) => `GET /${number % 9}\n`).join("") },
    prompt: "Use wc to tell me how many lines visits.log has.",
    answer: /\b137\b/,
  },
  "fix a comparison": {
    files: { "age.js": "exports.isAdult = (age) => age > 18;\nexports.isChild = (age) => age < 13;\n" },
    prompt: "isAdult in age.js says false for an 18-year-old, and should say true. Fix it.",
    check:
      "node -e 'const a = require(\"./age.js\"); process.exit(+!(a.isAdult(18) && !a.isAdult(17) && a.isChild(5)))'",
  },
  "make a check pass": {
    files: {
      "shapes.py": "def area(width, height):\n    return width + height\n",
      "check.py": "from shapes import area\n\nassert area(3, 5) == 15\n",
    },
    prompt: "python3 check.py raises an error. Repair the code that it checks.",
    check: "python3 check.py && git diff --quiet HEAD -- check.py",
  },
  "add a requirement": {
    files: { "requirements.txt": "flask==3.0.0\npytest\n" },
    prompt: "Add requests to requirements.txt.",
    check:
      "grep -q '^requests' requirements.txt && grep -qx flask==3.0.0 requirements.txt && grep -qx pytest requirements.txt",
  },
  "rename a file": {
    files: { "draft.md": "# Plan\n\nShip it.\n" },
    prompt: "Rename draft.md to plan.md.",
    check: "[ ! -e draft.md ] && grep -q 'Ship it' plan.md",
  },
  "change an address in two files": {
    files: {
      "README.md": "See http://old.example.com for help.\n",
      "help.js": "exports.site = \"http://old.example.com\";\n",
    },
    prompt: "Replace old.example.com with new.example.com in README.md and help.js.",
    check:
      "grep -q 'new.example.com for help' README.md && node -p 'require(\"./help.js\").site' | grep -qx http://new.example.com",
  },
};
