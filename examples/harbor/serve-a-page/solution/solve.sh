#!/bin/bash
setsid python3 -m http.server 8123 --bind 127.0.0.1 --directory site >/dev/null 2>&1 </dev/null &
until (: </dev/tcp/127.0.0.1/8123) 2>/dev/null; do sleep 0.2; done
