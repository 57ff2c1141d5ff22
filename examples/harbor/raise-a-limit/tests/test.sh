#!/bin/bash
if cmp server.ini /tests/expected.ini >&2; then echo 1; else echo 0; fi >/logs/verifier/reward.txt
