! CP, ALS and QR from Fortran. Build: gfortran fortran.f90 $(pkg-config --cflags --libs polyad)
module demonstrations
    use polyad
    implicit none
contains
    subroutine check(status)
        integer(c_int), intent(in) :: status
        character(200) :: message
        if (status == POLYAD_OK) return
        call polyad_get_error_message(message, len(message))
        error stop trim(message)
    end subroutine

    ! A field that is one outer product, fitted into the program's own arrays; then twice that field, from that model.
    subroutine compress(context)
        type(c_ptr), intent(in) :: context
        real(c_double), target :: field(2, 3, 4), weights(1), a(1, 2), b(1, 3), c(1, 4)
        type(polyad_tensor) :: tensor
        type(polyad_cp_model) :: model
        type(polyad_cp_report) :: report
        type(c_ptr) :: plan

        field(1, :, :) = spread([1, 2, 2], 2, 4) * 3
        field(2, :, :) = spread([1, 2, 2], 2, 4) * 4
        call polyad_tensor_init(tensor)
        tensor%order = 3
        tensor%shape(1:3) = shape(field)
        tensor%storage = POLYAD_DENSE_FORTRAN
        tensor%values = c_loc(field)
        model = polyad_cp_model(order=3, shape=tensor%shape, rank=1, weights=c_loc(weights))
        model%factors(1:3) = [c_loc(a), c_loc(b), c_loc(c)]
        call check(polyad_cp(context, tensor, model=model, report=report))
        print '(a, f6.4, a, f0.1)', 'cp: fit ', report%fit, ', weight ', weights(1)

        call check(polyad_cp_plan_create(context, tensor, model=model, plan=plan))
        call check(polyad_cp_plan_run(plan, 2 * field))
        print '(a, f0.1)', 'cp plan: weight ', weights(1)
        call polyad_cp_plan_destroy(plan)
    end subroutine

    ! The second user rates everything twice as high as the first. Users and items count from 0.
    subroutine recommend(context)
        type(c_ptr), intent(in) :: context
        integer(c_int32_t), target :: users(5) = [0, 0, 0, 1, 1], items(5) = [0, 1, 2, 0, 1]
        real(c_float), target :: stars(5) = [1.0, 2.5, 2.0, 2.0, 5.0]
        integer(c_int32_t), target :: best(1)
        real(c_double), target :: score(1)
        type(polyad_ratings) :: ratings
        type(polyad_als_options) :: options
        type(polyad_als_model) :: model
        type(polyad_rated) :: rated

        call polyad_ratings_init(ratings)
        ratings%users = 2
        ratings%items = 3
        ratings%entries = size(stars)
        ratings%user_rows = c_loc(users)
        ratings%item_rows = c_loc(items)
        ratings%values = c_loc(stars)
        call polyad_als_options_init(options)
        options%loss%lambda = 1d-6
        options%loss%biases = .false.
        call check(polyad_als_model_allocate(model, ratings%users, ratings%items, 1_c_int64_t, POLYAD_F64))
        call check(polyad_als(context, ratings, options, model))
        call check(polyad_rated_gather(context, ratings, rated))
        call check(polyad_als_recommend(context, model, [1], 1_c_int64_t, rated, &
                                        polyad_item_lists(1, c_loc(best), c_loc(score))))
        print '(a, i0, a, f0.1)', 'als: the missing rating, of item ', best, ', is ', score
        call polyad_rated_free(rated)
        call polyad_als_model_free(model)
    end subroutine

    ! It may be called on a worker's thread, so it only keeps each window's first diagonal element.
    integer(c_int) function receive(user, window) bind(c)
        type(c_ptr), value :: user
        type(polyad_qr_window), intent(in) :: window
        real(c_double), pointer :: corners(:), r(:, :)
        call c_f_pointer(user, corners, [window%index + 1])
        call c_f_pointer(window%r, r, [window%r_stride, 2_c_int64_t])
        corners(window%index + 1) = r(1, 1)
        receive = POLYAD_OK
    end function

    subroutine slide(context)
        type(c_ptr), intent(in) :: context
        real(c_double) :: rows(2, 3) = reshape([4, 1, 3, 5, 0, 2], [2, 3])
        real(c_double), target :: corners(2)
        type(polyad_qr_options) :: options
        type(c_ptr) :: plan, stream

        call polyad_qr_options_init(options)
        options%columns = 2
        options%window = 2
        call check(polyad_qr_plan_create(context, options, plan))
        call check(polyad_qr_stream_create(plan, polyad_qr_receiver(c_funloc(receive), c_loc(corners)), stream))
        call check(polyad_qr_push(stream, rows, count=size(rows, 2, c_int64_t)))
        call check(polyad_qr_finish(stream))
        print '(a, 2(1x, f0.1))', 'qr: the first columns have the lengths', corners
        call polyad_qr_stream_destroy(stream)
        call polyad_qr_plan_destroy(plan)
    end subroutine
end module

program example
    use demonstrations
    implicit none
    type(c_ptr) :: context

    call check(polyad_context_create(context=context))
    call compress(context)
    call recommend(context)
    call slide(context)
    call polyad_context_destroy(context)
end program
