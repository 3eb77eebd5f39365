! CP, ALS and QR for Fortran. Each name is that of the C headers, which hold the contracts. An argument that may be NULL
! there is optional here. C stores a matrix row after row, so one of n rows and k columns is an array a(k, n).
module polyad
    use, intrinsic :: iso_c_binding
    implicit none

    integer, parameter :: POLYAD_MAX_ORDER = 16

    enum, bind(c)
        enumerator :: POLYAD_OK, POLYAD_ERROR_ARGUMENT, POLYAD_ERROR_INPUT, POLYAD_ERROR_FILE, POLYAD_ERROR_MEMORY
        enumerator :: POLYAD_ERROR_DEVICE, POLYAD_ERROR_NUMERIC, POLYAD_CANCELLED
    end enum
    enum, bind(c)
        enumerator :: POLYAD_F64, POLYAD_F32, POLYAD_I64, POLYAD_I32, POLYAD_BYTE
    end enum
    enum, bind(c)
        enumerator :: POLYAD_DEVICE_AUTO, POLYAD_DEVICE_CPU, POLYAD_DEVICE_CUDA, POLYAD_DEVICE_OPENCL, POLYAD_DEVICE_ALL
    end enum
    enum, bind(c)
        enumerator :: POLYAD_SPARSE, POLYAD_OBSERVED, POLYAD_DENSE_C, POLYAD_DENSE_FORTRAN
    end enum
    enum, bind(c)
        enumerator :: POLYAD_SCHEDULE_AUTO, POLYAD_SCHEDULE_BASELINE, POLYAD_SCHEDULE_REUSE, POLYAD_SCHEDULE_SPLIT
    end enum
    enum, bind(c)
        enumerator :: POLYAD_INVERSE_AUTO, POLYAD_INVERSE_LU, POLYAD_INVERSE_CHOLESKY
    end enum
    enum, bind(c)
        enumerator :: POLYAD_SOLVER_AUTO, POLYAD_SOLVER_ALS, POLYAD_SOLVER_MU, POLYAD_SOLVER_HALS, POLYAD_SOLVER_BPP
        enumerator :: POLYAD_SOLVER_ADMM, POLYAD_SOLVER_NESTEROV
    end enum
    enum, bind(c)
        enumerator :: POLYAD_ALS_AUTO, POLYAD_ALS_BASELINE, POLYAD_ALS_BATCHED, POLYAD_ALS_REGISTERS, POLYAD_ALS_LOCAL
        enumerator :: POLYAD_ALS_VECTOR, POLYAD_ALS_CG
    end enum
    enum, bind(c)
        enumerator :: POLYAD_QR_AUTO, POLYAD_QR_TREE, POLYAD_QR_BLOCK, POLYAD_QR_GRAM, POLYAD_QR_PLAIN
    end enum

    type, bind(c) :: polyad_context_options
        integer(c_int) :: threads
        type(c_ptr) :: scheduler
        integer(c_int) :: device
        integer(c_int32_t) :: gpus
        integer(c_int64_t) :: gpu_memory_bytes
        type(c_ptr) :: cpus
        integer(c_int) :: cpu_count
        integer(c_int64_t) :: reserved(10)
    end type

    type, bind(c) :: polyad_cost
        real(c_double) :: flops, bytes, fetched_bytes
    end type

    type, bind(c) :: polyad_device_info
        integer(c_int) :: kind, number
        character(kind=c_char) :: name(128), problem(256)
        logical(c_bool) :: is_processor
        integer(c_int64_t) :: memory_bytes
        type(polyad_cost) :: per_second
        real(c_double) :: seconds_per_call
        integer(c_int64_t) :: reserved(8)
    end type

    type, bind(c) :: polyad_placement
        integer(c_int) :: device
        integer(c_int32_t) :: gpus
        integer(c_int) :: workers
        type(polyad_device_info) :: info
    end type

    type, bind(c) :: polyad_tensor
        integer(c_int) :: order
        integer(c_int64_t) :: shape(POLYAD_MAX_ORDER), entries
        type(c_ptr) :: indices(POLYAD_MAX_ORDER)
        integer(c_int) :: index_type, index_base
        type(c_ptr) :: values
        integer(c_int) :: value_type, storage
        integer(c_int64_t) :: reserved(24)
    end type

    type, bind(c) :: polyad_tensor_summary
        integer(c_int64_t) :: entries, duplicates, missing, negatives, empty_slices(POLYAD_MAX_ORDER)
        real(c_double) :: norm
        integer(c_int64_t) :: reserved(8)
    end type

    type, bind(c) :: polyad_cp_model
        integer(c_int) :: order = 0
        integer(c_int64_t) :: shape(POLYAD_MAX_ORDER) = 0, rank = 0
        integer(c_int) :: type = POLYAD_F64
        type(c_ptr) :: weights = c_null_ptr, factors(POLYAD_MAX_ORDER) = c_null_ptr
        integer(c_int64_t) :: reserved(8) = 0
    end type

    type, bind(c) :: polyad_cp_progress
        integer(c_int) :: start
        integer(c_int64_t) :: iteration
        real(c_double) :: fit, change
    end type

    type, bind(c) :: polyad_cp_options
        integer(c_int64_t) :: max_iterations
        real(c_double) :: tolerance
        integer(c_int64_t) :: seed
        integer(c_int) :: starts
        logical(c_bool) :: accelerate
        type(c_ptr) :: initial
        integer(c_int32_t) :: held_modes, nonnegative_modes
        integer(c_int) :: solver
        real(c_double) :: l1(POLYAD_MAX_ORDER), l2(POLYAD_MAX_ORDER)
        integer(c_int) :: schedule, inverse
        type(c_ptr) :: tunings
        integer(c_int) :: tuning_count
        type(c_ptr) :: start_fits, start_agreements
        type(c_funptr) :: prepared, progress
        type(c_ptr) :: user
        type(c_funptr) :: checkpoint
        real(c_double) :: checkpoint_seconds
        integer(c_int64_t) :: reserved(22)
    end type

    type, bind(c) :: polyad_cp_report
        real(c_double) :: fit
        integer(c_int64_t) :: iterations
        logical(c_bool) :: converged, interrupted, singular
        integer(c_int) :: starts, best_start, solver
        type(polyad_placement) :: placement
        integer(c_int) :: schedule, inverse
        real(c_double) :: alpha, first_iteration_seconds, fastest_iteration_seconds, prepare_seconds, solve_seconds
        real(c_double) :: iterate_seconds, mttkrp_seconds, gemm_seconds, inverse_seconds
        real(c_double) :: multi_ttv_seconds, gram_seconds
        integer(c_int64_t) :: reserved(22)
    end type

    type, bind(c) :: polyad_ratings
        integer(c_int64_t) :: users, items, entries
        type(c_ptr) :: user_rows, item_rows
        integer(c_int) :: index_type
        type(c_ptr) :: values
        integer(c_int) :: value_type
        integer(c_int64_t) :: reserved(16)
    end type

    type, bind(c) :: polyad_als_loss
        real(c_double) :: lambda
        logical(c_bool) :: plain_lambda, biases, implicit
        real(c_double) :: alpha, scale
        integer(c_int64_t) :: reserved(7)
    end type

    type, bind(c) :: polyad_als_model
        integer(c_int64_t) :: users = 0, items = 0, rank = 0
        integer(c_int) :: type = POLYAD_F64
        type(c_ptr) :: user_factors = c_null_ptr, item_factors = c_null_ptr
        type(c_ptr) :: user_bias = c_null_ptr, item_bias = c_null_ptr
        real(c_double) :: mean = 0
        type(polyad_als_loss) :: loss
        real(c_double) :: unseen_mean = 0
        integer(c_int64_t) :: reserved(15) = 0
    end type

    type, bind(c) :: polyad_als_progress
        integer(c_int64_t) :: iteration
        real(c_double) :: objective, change, train_rmse, score
        integer(c_int64_t) :: reserved(8)
    end type

    type, bind(c) :: polyad_als_options
        type(polyad_als_loss) :: loss
        integer(c_int64_t) :: max_iterations
        real(c_double) :: tolerance
        integer(c_int64_t) :: seed
        type(c_ptr) :: initial
        logical(c_bool) :: hold_items
        integer(c_int) :: variant, group_size
        type(c_ptr) :: tunings
        integer(c_int) :: tuning_count
        type(c_funptr) :: prepared, score
        integer(c_int) :: patience
        type(c_funptr) :: progress
        type(c_ptr) :: user
        type(c_funptr) :: checkpoint
        real(c_double) :: checkpoint_seconds
        integer(c_int64_t) :: reserved(22)
    end type

    type, bind(c) :: polyad_als_report
        integer(c_int64_t) :: entries, repeats, iterations, kept_iteration
        real(c_double) :: objective, train_rmse
        logical(c_bool) :: converged, stopped_early, interrupted
        integer(c_int) :: variant, group_size
        type(polyad_placement) :: placement
        real(c_double) :: prepare_seconds, solve_seconds, fastest_iteration_seconds
        real(c_double) :: iterate_seconds, gram_seconds, right_side_seconds, row_solve_seconds, first_iteration_seconds
        integer(c_int64_t) :: reserved(23)
    end type

    type, bind(c) :: polyad_rated
        integer(c_int64_t) :: users = 0
        type(c_ptr) :: starts = c_null_ptr, items = c_null_ptr
        integer(c_int64_t) :: reserved(8) = 0
    end type

    type, bind(c) :: polyad_item_lists
        integer(c_int64_t) :: length = 0
        type(c_ptr) :: items = c_null_ptr, scores = c_null_ptr
        integer(c_int64_t) :: reserved(8) = 0
    end type

    type, bind(c) :: polyad_qr_options
        integer(c_int64_t) :: columns, window, stride
        integer(c_int) :: type
        logical(c_bool) :: is_complex, pivot
        real(c_double) :: rank_tolerance, noise_floor
        logical(c_bool) :: recompute_norms, with_r, with_q
        integer(c_int64_t) :: right_hand_sides, steering_count
        type(c_ptr) :: steering
        real(c_double) :: loading
        integer(c_int64_t) :: max_latency
        integer(c_int) :: method
        integer(c_int64_t) :: shared_windows, adapted_windows
        logical(c_bool) :: on_device
        integer(c_int64_t) :: stream_rows
        integer(c_int64_t) :: reserved(24)
    end type

    type, bind(c) :: polyad_qr_window
        integer(c_int64_t) :: index
        logical(c_bool) :: finite
        integer(c_int64_t) :: rank
        type(c_ptr) :: permutation, r
        integer(c_int64_t) :: r_stride
        type(c_ptr) :: q, solutions, weights
        integer(c_int64_t) :: stride
        integer(c_int64_t) :: reserved(8)
    end type

    type, bind(c) :: polyad_qr_receiver
        type(c_funptr) :: receive = c_null_funptr
        type(c_ptr) :: user = c_null_ptr
        type(c_funptr) :: receive_batch = c_null_funptr
        integer(c_int64_t) :: reserved(8) = 0
    end type

    interface
        subroutine polyad_get_error_message(text, length) bind(c)
            import
            character(kind=c_char), intent(out) :: text(*)
            integer(c_int), value :: length
        end subroutine

        subroutine polyad_context_options_init(options) bind(c)
            import
            type(polyad_context_options), intent(out) :: options
        end subroutine

        integer(c_int) function polyad_context_create(options, context) bind(c)
            import
            type(polyad_context_options), intent(in), optional :: options
            type(c_ptr), intent(out) :: context
        end function

        subroutine polyad_context_destroy(context) bind(c)
            import
            type(c_ptr), value :: context
        end subroutine

        subroutine polyad_tensor_init(tensor) bind(c)
            import
            type(polyad_tensor), intent(out) :: tensor
        end subroutine

        integer(c_int) function polyad_cp_model_allocate(model, order, shape, rank, type) bind(c)
            import
            type(polyad_cp_model), intent(out) :: model
            integer(c_int), value :: order, type
            integer(c_int64_t), intent(in) :: shape(*)
            integer(c_int64_t), value :: rank
        end function

        subroutine polyad_cp_model_free(model) bind(c)
            import
            type(polyad_cp_model), intent(inout) :: model
        end subroutine

        subroutine polyad_cp_options_init(options) bind(c)
            import
            type(polyad_cp_options), intent(out) :: options
        end subroutine

        integer(c_int) function polyad_cp(context, tensor, options, model, report) bind(c)
            import
            type(c_ptr), value :: context
            type(polyad_tensor), intent(in) :: tensor
            type(polyad_cp_options), intent(in), optional :: options
            type(polyad_cp_model), intent(inout), target :: model
            type(polyad_cp_report), intent(out), optional :: report
        end function

        integer(c_int) function polyad_cp_predict(context, model, places, values) bind(c)
            import
            type(c_ptr), value :: context
            type(polyad_cp_model), intent(in) :: model
            type(polyad_tensor), intent(in) :: places
            real(c_double), intent(out) :: values(*)
        end function

        integer(c_int) function polyad_cp_plan_create(context, tensor, options, model, plan) bind(c)
            import
            type(c_ptr), value :: context
            type(polyad_tensor), intent(in) :: tensor
            type(polyad_cp_options), intent(in), optional :: options
            type(polyad_cp_model), intent(in) :: model
            type(c_ptr), intent(out) :: plan
        end function

        integer(c_int) function polyad_cp_plan_run(plan, values, report) bind(c)
            import
            type(c_ptr), value :: plan
            type(*), intent(in) :: values(*)
            type(polyad_cp_report), intent(out), optional :: report
        end function

        subroutine polyad_cp_plan_destroy(plan) bind(c)
            import
            type(c_ptr), value :: plan
        end subroutine

        subroutine polyad_ratings_init(ratings) bind(c)
            import
            type(polyad_ratings), intent(out) :: ratings
        end subroutine

        integer(c_int) function polyad_als_model_allocate(model, users, items, rank, type) bind(c)
            import
            type(polyad_als_model), intent(out) :: model
            integer(c_int64_t), value :: users, items, rank
            integer(c_int), value :: type
        end function

        subroutine polyad_als_model_free(model) bind(c)
            import
            type(polyad_als_model), intent(inout) :: model
        end subroutine

        subroutine polyad_als_options_init(options) bind(c)
            import
            type(polyad_als_options), intent(out) :: options
        end subroutine

        integer(c_int) function polyad_als(context, ratings, options, model, report) bind(c)
            import
            type(c_ptr), value :: context
            type(polyad_ratings), intent(in) :: ratings
            type(polyad_als_options), intent(in), optional :: options
            type(polyad_als_model), intent(inout), target :: model
            type(polyad_als_report), intent(out), optional :: report
        end function

        integer(c_int) function polyad_als_predict(context, model, pairs, scores) bind(c)
            import
            type(c_ptr), value :: context
            type(polyad_als_model), intent(in) :: model
            type(polyad_ratings), intent(in) :: pairs
            real(c_double), intent(out) :: scores(*)
        end function

        integer(c_int) function polyad_rated_gather(context, ratings, rated) bind(c)
            import
            type(c_ptr), value :: context
            type(polyad_ratings), intent(in) :: ratings
            type(polyad_rated), intent(out) :: rated
        end function

        subroutine polyad_rated_free(rated) bind(c)
            import
            type(polyad_rated), intent(inout) :: rated
        end subroutine

        integer(c_int) function polyad_als_recommend(context, model, users, count, rated, lists) bind(c)
            import
            type(c_ptr), value :: context
            type(polyad_als_model), intent(in) :: model
            integer(c_int32_t), intent(in), optional :: users(*)
            integer(c_int64_t), value :: count
            type(polyad_rated), intent(in), optional :: rated
            type(polyad_item_lists), intent(in) :: lists
        end function

        subroutine polyad_qr_options_init(options) bind(c)
            import
            type(polyad_qr_options), intent(out) :: options
        end subroutine

        integer(c_int) function polyad_qr_plan_create(context, options, plan) bind(c)
            import
            type(c_ptr), value :: context
            type(polyad_qr_options), intent(in) :: options
            type(c_ptr), intent(out) :: plan
        end function

        subroutine polyad_qr_plan_destroy(plan) bind(c)
            import
            type(c_ptr), value :: plan
        end subroutine

        integer(c_int) function polyad_qr_stream_create(plan, receiver, stream) bind(c)
            import
            type(c_ptr), value :: plan
            type(polyad_qr_receiver), intent(in) :: receiver
            type(c_ptr), intent(out) :: stream
        end function

        subroutine polyad_qr_stream_destroy(stream) bind(c)
            import
            type(c_ptr), value :: stream
        end subroutine

        integer(c_int) function polyad_qr_push(stream, rows, sides, count) bind(c)
            import
            type(c_ptr), value :: stream
            type(*), intent(in) :: rows(*)
            type(*), intent(in), optional :: sides(*)
            integer(c_int64_t), value :: count
        end function

        integer(c_int) function polyad_qr_flush(stream) bind(c)
            import
            type(c_ptr), value :: stream
        end function

        integer(c_int) function polyad_qr_finish(stream) bind(c)
            import
            type(c_ptr), value :: stream
        end function
    end interface
end module
