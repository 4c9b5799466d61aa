# Any Debian image with Node.js 20 or later. docs/image.md says how to add your project's toolchain.
ARG BASE=docker.io/library/node:22-bookworm-slim

FROM ${BASE} AS package
WORKDIR /source
COPY . .
RUN --mount=type=secret,id=npmrc,target=/root/.npmrc \
    npm ci --ignore-scripts && npm pack --pack-destination / && rm -rf node_modules /root/.npm

FROM ${BASE}
# The owner of the repositories that you mount.
ARG UID=1000
ARG OPENCODE=@opencode/cli@2.2.5
ARG TEMPORAL_SDK=1.28
RUN apt-get update \
    && apt-get install --yes --no-install-recommends bubblewrap ca-certificates git git-lfs openssh-client ripgrep socat tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --non-unique --uid ${UID} lemnos \
    && install --directory --owner lemnos /project
COPY --from=package /lemnos-*.tgz /tmp/
RUN --mount=type=secret,id=npmrc,target=/root/.npmrc \
    npm install --global --allow-scripts=@opencode/cli,opencode-ai /tmp/lemnos-*.tgz ${OPENCODE} \
      @temporalio/activity@${TEMPORAL_SDK} @temporalio/client@${TEMPORAL_SDK} \
      @temporalio/worker@${TEMPORAL_SDK} @temporalio/workflow@${TEMPORAL_SDK} \
    && rm -rf /tmp/lemnos-*.tgz /root/.npm

USER lemnos
# Made here, since the engine would make the parents of a mounted login as root.
RUN mkdir -p /home/lemnos/.config /home/lemnos/.local/share /home/lemnos/.local/state
WORKDIR /project
# tini collects the processes that checks and agents leave behind.
ENTRYPOINT ["tini", "--"]
CMD ["lemnos", "--help"]
