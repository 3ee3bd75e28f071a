// What the macros of CANN's toolkit print, and when: a checkout uses them without defining them. The formats are those
// of hicann/opbase. A macro with several wordings prints each. The aclnn checks are in the contract reader's prelude.h.

#define _PRINT_IF_(wrong, ...) if (wrong) { OP_LOGE(_ANY_, __VA_ARGS__); }

#define CHECK_RET(ok, status) _PRINT_IF_(!(ok), "check %s failed.", #ok)
#define OP_TILING_CHECK(wrong, report, leave) if (wrong) { report; }
#define OPS_ERR_IF(wrong, report, leave) if (wrong) { report; }
#define OP_LOGE_IF(wrong, status, op, ...) _PRINT_IF_(wrong, __VA_ARGS__)
#define OP_CHECK_NULL_WITH_CONTEXT(context, p) _PRINT_IF_(p == nullptr, "%s is nullptr!", #p)
#define OPS_CHECK_NULL_WITH_CONTEXT(context, p) OP_CHECK_NULL_WITH_CONTEXT(context, p)
#define OP_CHECK_COMM_INPUT(size, executor) \
    _PRINT_IF_(size == nullptr || executor == nullptr, "The workspaceSize or executor is nullptr.")
#define OP_CHECK_ADD_TO_LAUNCHER_LIST_AICORE(wrong, leave, ...) _PRINT_IF_(wrong, __VA_ARGS__)
#define OP_CHECK_INFERSHAPE(wrong, leave, ...) _PRINT_IF_(wrong, __VA_ARGS__)
#define OP_CHECK_NULL(p, leave) if (p == nullptr) { \
    OP_LOGE(_ANY_, "Expected a value of type [%s] for argument [%s] but instead found nullptr.", _ANY_, #p); \
    OP_LOGE(_ANY_, "Expected a value for argument [%s] but instead found nullptr.", #p); \
    OP_LOGE(_ANY_, "Expected a value of type %s for argument %s but instead found type null.", _ANY_, #p); \
    OP_LOGE(_ANY_, "Expected a proper %s but got null for argument %s.", _ANY_, #p); }
// Older releases print this one without its first word.
#define OP_CHECK_DTYPE_NOT_SUPPORT(t, list, leave) _PRINT_IF_(!CheckType(t->GetDataType(), list), \
    "%s not implemented for %s, should be in dtype support list %s.", #t, t->GetDataType(), list)

// AI CPU kernels
#define KERNEL_CHECK_FALSE(ok, status, ...) _PRINT_IF_(!(ok), __VA_ARGS__)
#define KERNEL_CHECK_FALSE_VOID(ok, ...) _PRINT_IF_(!(ok), __VA_ARGS__)
#define KERNEL_CHECK_FALSE_EXEC(ok, ...) if (!(ok)) { __VA_ARGS__; }
#define KERNEL_CHECK_NULLPTR(p, status, ...) _PRINT_IF_(p == nullptr, __VA_ARGS__)
#define KERNEL_CHECK_NULLPTR_VOID(p, ...) _PRINT_IF_(p == nullptr, __VA_ARGS__)
#define KERNEL_HANDLE_ERROR(call, ...) _PRINT_IF_(call != KERNEL_STATUS_OK, __VA_ARGS__)

// Assertions
#define assert(ok, ...) _PRINT_IF_(!(ok), "Assertion `%s' failed.", #ok); ascendc_assert(ok, __VA_ARGS__)
#define ASSERT(ok) assert(ok)
#define ascendc_assert(ok, format, ...) _PRINT_IF_(!(ok), "Assertion `%s' " format, #ok, __VA_ARGS__)
#define ASCENDC_ASSERT(ok, report) if (!(ok)) { report; }
#define static_assert(ok, text) _PRINT_IF_(!(ok), "%s", text)
#define TORCH_CHECK(ok, ...) _PRINT_IF_(!(ok), "%s", Concat(__VA_ARGS__))

// EZ0001 to EZ0038
#define _SHOULD_BE_(kind, what, op, name, got, wanted) \
    OP_LOGE(op, kind " %s of %s has " what " %s. It should be %s.", name, op, got, wanted)
#define _REASON_(what, op, name, got, why) \
    OP_LOGE(op, "Parameter %s of %s has " what " %s. Reason: %s.", name, op, got, why)
#define _REASONS_(what, op, names, got, why) \
    OP_LOGE(op, "Parameters %s of %s have " what " %s. Reason: %s.", names, op, got, why)
#define OP_LOGE_WITH_INVALID_INPUT(op, name) OP_LOGE(op, "Parameter %s of %s is required, but it is empty.", name, op);
#define OP_LOGE_WITH_INVALID_INPUT_SHAPE(op, index, got, wanted) \
    OP_LOGE(op, "The %sth input of %s has incorrect shape [%s]. It should be [%s].", index, op, got, wanted);
#define OP_LOGE_WITH_INVALID_INPUT_SHAPESIZE(op, index, got, wanted) \
    OP_LOGE(op, "The %sth input of %s has incorrect shape size %s. It should be %s.", index, op, got, wanted);
#define OP_LOGE_WITH_INVALID_INPUT_FORMAT(...) _SHOULD_BE_("Input parameter", "incorrect format", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_DTYPE(...) _SHOULD_BE_("Input parameter", "incorrect dtype", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR(...) _SHOULD_BE_("Attribute", "incorrect value", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR_SIZE(...) _SHOULD_BE_("Attribute", "incorrect size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE(op, name, got, wanted) \
    _SHOULD_BE_("Parameter", "incorrect shape", op, name, got, wanted); \
    OP_LOGE(op, "Parameter %s of %s has incorrect shape [%s]. It should be [%s].", name, op, got, wanted)
#define OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON(op, name, got, why) _REASON_("incorrect shape", op, name, got, why); \
    OP_LOGE(op, "Parameter %s of %s has incorrect shape [%s]. Reason: %s.", name, op, got, why)
#define OP_LOGE_FOR_INVALID_SHAPES_WITH_REASON(...) _REASONS_("incorrect shapes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM(...) _SHOULD_BE_("Parameter", "incorrect shape dim", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON(...) _REASON_("incorrect shape dim", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIMS_WITH_REASON(...) _REASONS_("incorrect shape dims", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE(...) _SHOULD_BE_("Parameter", "incorrect shape size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON(...) _REASON_("incorrect shape size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZES_WITH_REASON(...) _REASONS_("incorrect shape sizes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT(...) _SHOULD_BE_("Parameter", "incorrect format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON(...) _REASON_("incorrect format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMATS_WITH_REASON(...) _REASONS_("incorrect formats", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE(...) _SHOULD_BE_("Parameter", "incorrect dtype", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON(...) _REASON_("incorrect dtype", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON(...) _REASONS_("incorrect dtypes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE(...) _SHOULD_BE_("Parameter", "incorrect value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE_WITH_REASON(...) _REASON_("incorrect value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUES_WITH_REASON(...) _REASONS_("incorrect values", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUM(...) _SHOULD_BE_("Parameter", "invalid tensor num", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUMS_WITH_REASON(...) _REASONS_("invalid tensor nums", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE(op, name, got, wanted) \
    _SHOULD_BE_("Parameter", "incorrect element nums", op, name, got, wanted); \
    _SHOULD_BE_("Parameter", "invalid list size", op, name, got, wanted)
#define OP_LOGE_FOR_INVALID_LISTSIZE_WITH_REASON(...) _REASON_("incorrect element nums", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_STRIDE(op, name, got, wanted) \
    OP_LOGE(op, "Parameter %s of %s has incorrect stride %s, it should be %s.", name, op, got, wanted);
#define OP_LOGE_FOR_INVALID_ARGUMENT_WITH_REASON(op, name, why) \
    OP_LOGE(op, "Parameter %s of %s is invalid. Reason: %s.", name, op, why);
#define OP_LOGE_FOR_INVALID_GRAPH_NODE(op, why) \
    OP_LOGE(op, "The input graph contains an invalid node %s. Reason: %s.", op, why);
#define OP_LOGE_FOR_INVALID_CONFIG(op, file, item, got, wanted) \
    OP_LOGE(op, "Value %s of configuration item %s in configuration file %s is invalid, it should be %s.", \
        got, item, file, wanted);
#define OP_LOGE_FOR_INVALID_CONFIG_WITH_REASON(op, file, item, got, why) \
    OP_LOGE(op, "Value %s of configuration item %s in configuration file %s is invalid. Reason: %s.", \
        got, item, file, why);
#define OP_LOGE_FOR_INVALID_CONFIGS_WITH_REASON(op, file, item, got, why) \
    OP_LOGE(op, "Values %s of configuration items %s in configuration file %s are invalid. Reason: %s.", \
        got, item, file, why);
#define OP_LOGE_FOR_FILE_PATH(op, file, why) OP_LOGE(op, "Input path %s is invalid. Reason: %s.", file, why);
#define OP_LOGE_FOR_FILE_OPEN(op, file, why) OP_LOGE(op, "Failed to open file %s. Reason: %s.", file, why);
#define OP_LOGE_FOR_FILE_PARSE(op, file, why) OP_LOGE(op, "Failed to parse file %s. Reason: %s.", file, why);
