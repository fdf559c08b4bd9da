FROM rust:1.95-slim-bookworm AS build
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates tzdata \
    && rm -rf /var/lib/apt/lists/*
WORKDIR /src
COPY . .
RUN CARGO_PROFILE_RELEASE_STRIP=true cargo build --release --locked -p crisp --bin crisp \
    && scripts/image-root target/release/crisp /image

FROM scratch
COPY --from=build /image /
ENV PATH=/usr/local/bin
# A number, so that the kubelet can verify runAsNonRoot.
USER 65532:65532
# Under this name it serves unless it is given a command, so kube-crisp's arguments work as they are.
ENTRYPOINT ["/usr/local/bin/kube-crisp-apiserver"]
