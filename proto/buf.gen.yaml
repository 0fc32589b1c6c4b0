version: v2
clean: true
plugins:
  - local: protoc-gen-es
    out: src/rpc/gen
    opt: [target=ts, import_extension=ts]
