#!/bin/sh
# Gives git REPOSITORY_TOKEN for the host of REPOSITORY_URL alone, so that it is in no file and no command line.
[ "$1" = get ] && [ -n "${REPOSITORY_TOKEN:-}" ] || exit 0
while IFS='=' read -r key value; do
  case $key in
    protocol) protocol=$value ;;
    host) host=$value ;;
  esac
done
case $REPOSITORY_URL in
  "$protocol://$host/"*) printf 'username=x-access-token\npassword=%s\n' "$REPOSITORY_TOKEN" ;;
esac
