#!/bin/sh
# A boot script for zero-touch provisioning. It needs curl, jq, and sha256sum or md5sum.
# Set ZTP_URL, and write the four commands that differ between platforms:
#   switch-serial                           prints the chassis serial
#   switch-setup HOSTNAME USER HASH         sets the host name and the account
#   switch-certificates FOLDER              installs device.crt, device.key and client-ca.crt, where present
#   switch-install IMAGE                    makes the image the next boot, and reboots a little later
set -eu
: "${ZTP_URL:=https://ztp.example.com}"
serial=$(switch-serial)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
: >"$work/auth"

# Prints the HTTP status. The token is read from a file, so that no process list shows it.
call() {
  path=$1 output=$2
  shift 2
  curl -sS --retry 5 -o "$work/$output" -w '%{http_code}' -H "@$work/auth" "$@" \
    "$ZTP_URL/provisioning/$path?serial=$(jq -rn --arg serial "$serial" '$serial | @uri')"
}

report() {
  body=$(jq -n --arg status "$1" --arg detail "${2:-}" '{$status, $detail}')
  [ "$(call status-report reply -X PUT -d "$body")" = 201 ]
}

fail() {
  report "$1" "$2"
  exit 1
}

config() { jq -r "$1" "$work/config"; }

if [ "$(call config config)" != 200 ]; then
  cat "$work/config" >&2
  exit 1
fi
config '"Authorization: Bearer " + .provisioningToken' >"$work/auth"
report DataRetrieved
report ScriptExecutionStarted

report DownloadingImage
curl -fsS -o "$work/image" "$(config .image.url)" || fail ImageDownloadFailed 'The download failed.'
[ "$(config .image.checksumType)" = SHA256 ] && sum=sha256sum || sum=md5sum
echo "$(config .image.checksum)  $work/image" | $sum -c >/dev/null 2>&1 ||
  fail ImageDownloadFailed 'The checksum differs.'

switch-setup "$(config .hostname)" "$(config '.userAccounts[0].username')" \
  "$(config '.userAccounts[0].hashedPassword')" || fail ScriptExecutionFailed 'The account was refused.'

# A 404 means that there is nothing to install.
report InstallingCertificates
mkdir "$work/tls"
case $(call device-certificate pair) in
200)
  jq -j .certificate "$work/pair" >"$work/tls/device.crt"
  jq -j .privateKey "$work/pair" >"$work/tls/device.key"
  ;;
404) ;;
*) fail ScriptExecutionFailed 'The certificate could not be fetched.' ;;
esac
case $(call mtls-client-ca authority) in
200) mv "$work/authority" "$work/tls/client-ca.crt" ;;
404) ;;
*) fail ScriptExecutionFailed 'The client CA could not be fetched.' ;;
esac
switch-certificates "$work/tls" || fail ScriptExecutionFailed 'A certificate was refused.'

report UpgradeStarting
switch-install "$work/image" || fail UpgradeFailed 'The image was refused.'
report RebootingDevice
