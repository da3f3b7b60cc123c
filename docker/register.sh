#!/bin/sh
# Makes the bucket and posts each connector in a folder, whose files are named after them. It leaves what exists.
set -eu

connectors=$1

patiently() {
  curl --silent --show-error --fail-with-body --retry 60 --retry-delay 2 --retry-all-errors "$@"
}

exists() {
  curl --silent --fail --output /dev/null "$@"
}

on_bucket() {
  "$@" --aws-sigv4 aws:amz:us-east-1:s3 --user "$S3_ACCESS_KEY:$S3_SECRET_KEY" \
    --header 'x-amz-content-sha256: UNSIGNED-PAYLOAD' "$S3_URL/$S3_BUCKET"
}

# Even a refusal of this unsigned request shows that the store is up.
curl --silent --show-error --retry 60 --retry-delay 2 --retry-all-errors --output /dev/null "$S3_URL"
on_bucket exists --head || on_bucket patiently --request PUT
patiently --output /dev/null "$CATALOG_URL/v1/config"

for file in "$connectors"/*.json; do
  name=$(basename "$file" .json)
  exists "$WORKER_URL/connectors/$name" ||
    patiently --header 'Content-Type: application/json' --data-binary "@$file" "$WORKER_URL/connectors"
  printf '\n%s is registered.\n' "$name"
done
