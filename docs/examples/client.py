"""Asks lookfirst from Python. With lookfirst on PATH, run it with: python3 docs/examples/client.py"""
import json
import os
import subprocess

with subprocess.Popen(["lookfirst", "serve", "--stdio"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as guard:
    for command in ["git status", "git push --force"]:
        print(json.dumps({"command": command, "cwd": os.getcwd()}), file=guard.stdin, flush=True)
        decision = json.loads(guard.stdout.readline())
        print(f"{decision['verdict']}: {command}")
