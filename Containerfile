# For those who build with Docker, Podman or Buildah; `npm run image` needs none of them.
# Run `npm ci` first, which writes the bundles.
ARG BASE=node:24-slim
FROM ${BASE}

WORKDIR /app
COPY build/functions build/functions
COPY build/image build/image
COPY protos protos
RUN ["node", "--eval", "fs.writeFileSync('package.json', '{\"type\":\"module\"}')"]
RUN ["node", "--random-seed=1", "--predictable", "--initial-old-space-size=1024", "build/image/fill-compile-cache.js", "build/functions"]

ENV NODE_ENV=production
USER 65532:65532
ENTRYPOINT []
CMD ["node", "/app/build/functions/bridge.js"]
