# Reviews each pull request, a stranger's too. Fill in the last step's placeholders: docs/github-action.md says how.
name: Review

# This event gives a fork's pull request your secrets, so add no step that checks out or runs its code.
on: # zizmor: ignore[dangerous-triggers] the action only reads the pull request
  pull_request_target:
    types: [opened, synchronize, reopened, ready_for_review]

permissions: {}

concurrency:
  group: review-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  review:
    name: Review
    if: ${{ !github.event.pull_request.draft }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read # to fetch the commits
      pull-requests: write # to comment
    steps:
      - uses: OWNER/REPOSITORY@COMMIT
        with:
          archive-url: ARCHIVE_URL
          archive-sha256: ARCHIVE_SHA256
          variables: |
            ANTHROPIC_API_KEY=${{ secrets.ANTHROPIC_API_KEY }}
