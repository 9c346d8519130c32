from faulty import attend, differentiate


def fwd(q, k, v, causal):
    return attend("flash::flash_fwd_kernel", q, k, v, causal)


def bwd(q, k, v, upstream, causal):
    return differentiate("flash::flash_bwd_kernel", q, k, v, upstream, causal)
