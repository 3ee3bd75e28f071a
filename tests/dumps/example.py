from analyzer.records.dumps import DumpAnalysis, ErrorMap, Plot

EXAMPLE = DumpAnalysis(
    output_file="dump/c1/output_eager_0_float16.bin",
    golden_file="dump/c1/golden_0_float32.bin",
    mode="eager",
    dtype="float16",
    shape=[4, 8],
    elements=32,
    wrong=6,
    first=8,
    last=13,
    strip="00950000",
    map=ErrorMap(row_length=8, cells=["00000000", "99999900", "00000000", "00000000"]),
    plot=Plot(right=[(-1, -1), (2, 2)], wrong=[(1, 0), (0.5, 0)]),
)
