// What the interpreter takes these names to mean when the checkout does not define them: they belong to CANN's base
// library or toolkit. Only the decision and the message are modelled. `_FAIL_()` marks a rejection that prints nothing.

#define _REFUSE_IF_(wrong, leave, ...) if (wrong) { OP_LOGE(ACLNN_ERR_PARAM_INVALID, __VA_ARGS__); leave; }
#define _RANK_(t) t->GetViewShape().GetDimNum()

#define CHECK_RET(ok, status) if (!(ok)) { _FAIL_(); return status; }
#define CHECK_COND(ok, status, ...) if (!(ok)) { OP_LOGE(status, __VA_ARGS__); return status; }
#define CHECK_RET_CODE(call, ...) { auto _status_ = call; CHECK_COND(_status_ == ACLNN_SUCCESS, _status_, __VA_ARGS__); }
#define OP_CHECK(ok, report, leave) if (!(ok)) { report; leave; }
#define OP_CHECK_IF(wrong, report, leave) if (wrong) { report; leave; }
#define OP_CHECK_NO_RETURN(ok, report) if (!(ok)) { report; }
#define OP_CHECK_NOTNULL(p) CHECK_COND(p != nullptr, ACLNN_ERR_INNER_NULLPTR, "Parameter[%s] must not be null.", #p)

#define OP_CHECK_NULL(p, leave) \
    if (p == nullptr) { OP_LOGE(ACLNN_ERR_PARAM_NULLPTR, "Expected a %s for argument %s", _ANY_, #p); leave; }
#define OP_CHECK_DTYPE_NOT_SUPPORT(t, list, leave) _REFUSE_IF_(!CheckType(t->GetDataType(), list), leave, \
    "Tensor %s not implemented for %s, should be in dtype support list %s.", #t, t->GetDataType(), list)
#define OP_CHECK_DTYPE_NOT_MATCH(t, wanted, leave) _REFUSE_IF_(t->GetDataType() != wanted, leave, \
    "Tensor %s expected dtype is %s but found %s.", #t, wanted, t->GetDataType())
#define OP_CHECK_DTYPE_NOT_SAME(a, b, leave) _REFUSE_IF_(a->GetDataType() != b->GetDataType(), leave, \
    "Expected both tensors to have same dtype, but found %s %s and %s %s.", #a, a->GetDataType(), #b, b->GetDataType())
#define OP_CHECK_RESULT_DTYPE_CAST_FAILED(from, to, leave) _REFUSE_IF_(!CanCast(from, to), leave, \
    "Result type %s can't be cast to the desired output type %s.", from, to)
#define OP_CHECK_WRONG_DIMENSION(t, rank, leave) _REFUSE_IF_(_RANK_(t) != rank, leave, \
    "Expected %zu dimension input, but got %s with sizes %s.", rank, #t, t->GetViewShape())
#define OP_CHECK_MAX_DIM(t, rank, leave) _REFUSE_IF_(_RANK_(t) > rank, leave, \
    "The %s tensor cannot be larger than %zu dimensions.", #t, rank)
#define OP_CHECK_MIN_DIM(t, rank, leave) _REFUSE_IF_(_RANK_(t) < rank, leave, \
    "The %s tensor must have at least %zu dimensions.", #t, rank)
#define OP_CHECK_SHAPE_NOT_EQUAL(a, b, leave) _REFUSE_IF_(a->GetViewShape() != b->GetViewShape(), leave, \
    "Expected tensor for %s to have same size as tensor for %s, but %s does not equal %s.", #a, #b, _ANY_, _ANY_)
#define OP_CHECK_SHAPE_NOT_EQUAL_WITH_EXPECTED_SIZE(t, shape, leave) _REFUSE_IF_(t->GetViewShape() != shape, leave, \
    "Expected tensor for %s to have same size as %s, but got %s.", #t, _ANY_, _ANY_)
#define OP_CHECK_BROADCAST(a, b, leave) _REFUSE_IF_(!CheckBroadcastShape(a->GetViewShape(), b->GetViewShape()), leave, \
    "The size of tensor %s %s must match the size of tensor %s %s.", #a, _ANY_, #b, _ANY_)
#define OP_CHECK_BROADCAST_AND_INFER_SHAPE(a, b, shape, leave) OP_CHECK_BROADCAST(a, b, leave)
#define OP_CHECK_BROADCAST_WITH_SHAPE(t, shape, leave) _REFUSE_IF_(!CheckBroadcastShape(t->GetViewShape(), shape), leave, \
    "The size of tensor %s %s must match the size %s.", #t, _ANY_, _ANY_)

// The checkouts build these two by pasting tokens, which the interpreter does not follow.
#define _CHECK_NOT_NULL(...) for (auto _item_ : {__VA_ARGS__}) { OP_CHECK_NULL(_item_, return ACLNN_ERR_PARAM_NULLPTR); }
#define _CHECK_SHAPE_ALL_EQUAL(first, ...) for (auto _item_ : {__VA_ARGS__}) { \
    OP_CHECK_SHAPE_NOT_EQUAL(first, _item_, return ACLNN_ERR_PARAM_INVALID); \
    OP_CHECK_MAX_DIM(first, MAX_SUPPORT_DIMS_NUMS, return ACLNN_ERR_PARAM_INVALID); }

constexpr size_t MAX_SUPPORT_DIMS_NUMS = 8;

bool IsRegBase(NpuArch arch = GetCurrentPlatformInfo().GetCurNpuArch()) { return arch == NpuArch::DAV_3510; }
bool IsRegbase(NpuArch arch = GetCurrentPlatformInfo().GetCurNpuArch()) { return arch == NpuArch::DAV_3510; }
