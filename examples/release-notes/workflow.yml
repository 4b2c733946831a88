name: Check the release notes
on: pull_request
permissions:
  contents: read
jobs:
  factcheck:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - run: git log --oneline "$(git describe --tags --abbrev=0)"..HEAD > commits.txt
      # A checkout of factcheck. In your own repository, write OWNER/REPOSITORY@COMMIT.
      - uses: ./
        with:
          changed-since: origin/${{ github.base_ref }}
