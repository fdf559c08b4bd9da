# The function's runtime image. Its context is the repository's root: see scripts/package-function.
FROM rust:1.95-slim-bookworm AS build
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates tzdata \
    && rm -rf /var/lib/apt/lists/*
WORKDIR /src
COPY . .
RUN CARGO_PROFILE_RELEASE_STRIP=true cargo build --release --locked -p crisp-function-merge \
    && scripts/image-root target/release/crisp-function-merge /image

FROM scratch
COPY --from=build /image /
# A Crossplane that does not watch the sources would otherwise merge again only once an hour.
ENV RESPONSE_TTL=1m
EXPOSE 9443
# A number, so that the kubelet can verify runAsNonRoot.
USER 65532:65532
ENTRYPOINT ["/usr/local/bin/crisp-function-merge"]
