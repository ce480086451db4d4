# Checks each #include of the given C files against the table of docs/architecture.md.
# Prints each dependency between two directories as "FROM TO", in which tsort finds any cycle.

BEGIN {
    abi = "common/abi"
    trace = "common/(base|abi|trace)"
    timeline = trace "|analyzer/timeline"
    model = timeline "|analyzer/model"
    pipeline = model "|analyzer/(stalls|pipeline)"
    os = trace "|tracer/os|bpf"
    loops = os "|tracer/(symbolize|capture|loops)"
    output = trace "|analyzer/[a-z]+|reports/format"

    # The first pattern that matches a file's directory gives the directories that it may include.
    add_layer("common/(base|abi)", "")
    add_layer("common/trace", trace)
    add_layer("runtime/emitter", abi)
    add_layer("runtime(/include/loopscope)?", abi "|runtime/emitter")
    add_layer("bpf", abi)
    add_layer("bpf/dispatch", abi "|bpf|targets/.*")
    add_layer("tracer/os", "common/(base|abi)|bpf")
    add_layer("tracer/(symbolize|capture)", os)
    add_layer("tracer/capture/[a-z]+", os "|tracer/capture")
    add_layer("tracer/loops", loops)
    add_layer("tracer/session", loops)
    add_layer("tracer/live", loops "|tracer/session")
    add_layer("analyzer/timeline", trace)
    add_layer("analyzer/model", timeline)
    add_layer("analyzer/(stalls|pipeline)", model "|analyzer/stalls")
    add_layer("analyzer/(selection|explain|check|live)", pipeline)
    add_layer("analyzer/lint", pipeline "|analyzer/check")
    add_layer("analyzer/order", model "|runtime")
    add_layer("analyzer/frontends/[a-z/]+", model "|analyzer/(lint|order|frontends/[a-z]+)")
    add_layer("reports/format", pipeline)
    add_layer("reports/lint", output "|reports/check")
    add_layer("reports/check", output "|reports/json")
    add_layer("reports/live", output "|reports/(json|text)")
    add_layer("reports/[a-z]+", output)
    add_layer("targets/[a-z]+/agent", abi "|runtime/emitter")
    add_layer("targets/node/(v8|source_map)", os "|tracer/symbolize")
    add_layer("targets/node", loops "|analyzer/model|targets/(libuv|node/(v8|source_map))")
    add_layer("targets/libloopscope", loops "|analyzer/model|targets/libuv")
    add_layer("targets/[a-z]+", loops "|analyzer/model")
    add_layer("cli(/[a-z]+)?|tests/.*|examples", ".*")
}

function add_layer(directory_pattern, allowed_pattern) {
    directory_patterns[++layer_count] = "^(" directory_pattern ")$"
    allowed_patterns[layer_count] = "^(" allowed_pattern ")$"
}

function get_directory(path) {
    sub(/\/?[^\/]*$/, "", path)
    return path
}

function is_allowed(from, to,    i) {
    for (i = 1; i <= layer_count; i++)
        if (from ~ directory_patterns[i])
            return to ~ allowed_patterns[i]
    return 0
}

# A header in the same directory is included by its base name, and any other by its full path.
/^#include "[^"]*\// {
    split($0, parts, "\"")
    from = get_directory(FILENAME)
    to = get_directory(parts[2])
    if (from != to && (to ~ /\.\./ || !is_allowed(from, to))) {
        printf "%s:%d: %s may not include %s\n", FILENAME, FNR, from, parts[2] >"/dev/stderr"
        has_failed = 1
    }
    print from, to
}

END {
    exit has_failed
}
