/* Models and tensors between polyad and NumPy itself. */
#include "tests/cli/cases.h"

#include <stdio.h>

/* Returns false, after saying that the test is skipped, if there is no NumPy. */
static bool run_python(const char *script)
{
    write_text("script.py", script);
    finish(start("for python in python3 /usr/bin/python3; do "
                 "$python -c 'import numpy' && exec $python script.py; done; exit 77"));
    if (last.status == 77) {
        puts("SKIPPED: no python3 has NumPy");
        return false;
    }
    ck_assert_msg(last.status == 0, "%.1500s", last.err);
    return true;
}

START_TEST(numpy_opens_a_model)
{
    write_text("t.tns", "1 1 1 3\n2 3 2 -4\n");
    run(0, "for type in f64 f32; do polyad cp t.tns --rank 2 --precision $type --output $type.npz || exit; done");
    run_python("import numpy as np\n"
               "x = np.zeros((2, 3, 2))\n"
               "x[0, 0, 0], x[1, 2, 1] = 3, -4\n"
               "for name, dtype in ('f64', np.float64), ('f32', np.float32):\n"
               "    m = np.load(name + '.npz')\n"
               "    assert m.files == ['format_version', 'weights', 'factor0', 'factor1', 'factor2']\n"
               "    assert m['format_version'].shape == () and m['format_version'] == 1\n"
               "    assert m['weights'].dtype == np.float64 and m['factor1'].dtype == dtype\n"
               "    assert np.allclose(m['weights'], [4, 3], atol=1e-2)\n"
               "    model = np.einsum('r,ir,jr,kr->ijk', *(m[key] for key in m.files[1:]))\n"
               "    assert np.allclose(model, x, atol=1e-2)\n");
}

START_TEST(numpy_writes_a_start)
{
    if (!run_python("import numpy as np\n"
                    "a = np.array([[1, 2], [3, 4], [5, 6]])\n"
                    "b = np.array([[1, 0], [1, 1]])\n"
                    "types = '<f8 >f8 <f4 >f4 <f2 >f2 i1 >i2 <i4 >i8 u1 <u2 >u4 <u8'.split()\n"
                    "for i, t in enumerate(types):\n"
                    "    sign = 1 if 'u' in t else -1\n"
                    "    save = np.savez_compressed if i % 3 else np.savez\n"
                    "    save(f'start{i}', factor0=(sign * a).astype(t, order='CF'[i % 2]),\n"
                    "         factor1=(sign * b).astype(t), factor2=np.ones((1, 2), bool))\n"))
        return;
    write_text("t.tns", "1 1 1 1\n1 2 1 3\n2 1 1 3\n2 2 1 7\n3 1 1 5\n3 2 1 11\n");
    for (int i = 0; i < 14; i++) {
        run(0, "polyad cp t.tns --init start%d.npz --iters 0 --json", i);
        ck_assert_double_eq_tol(number("fit"), 1, 1e-6);
    }
}

START_TEST(arrays_that_are_not_real_are_refused)
{
    if (!run_python("import numpy as np\n"
                    "for i, t in enumerate([object, complex, 'U1', 'datetime64[s]', [('shape', 'f8')]]):\n"
                    "    np.savez(f'start{i}', factor0=np.ones((2, 1)), factor1=np.zeros((2, 1), t))\n"))
        return;
    static const char *const causes[] = {"Python objects", "c16", "U1", "M8[s]", "records"};
    for (int i = 0; i < LENGTH(causes); i++) {
        run(1, "polyad predict start%d.npz -", i);
        assert_contains(last.err, "array factor1");
        assert_contains(last.err, causes[i]);
    }
}

START_TEST(numpy_writes_a_tensor)
{
    if (!run_python("import numpy as np\n"
                    "x = np.array([[1., 2, 3], [2, 4, 6]])\n"
                    "for i, a in enumerate([x, x.copy('F')] + [x.astype(t) for t in ('>f8', '<f4', '<i2')]):\n"
                    "    np.save(f't{i}', a)\n"
                    "with open('t5.npy', 'wb') as out:\n"
                    "    np.lib.format.write_array(out, x, (2, 0))\n"))
        return;
    for (int i = 0; i < 6; i++) {
        run(0, "polyad cp t%d.npy --rank 1 --json", i);
        assert_member("shape", "[2,3]");
        assert_fit(1);
        ck_assert_double_eq_tol(element("weights", 0), 8.366600, 1e-6);
    }
}

START_TEST(numpy_finds_the_planted_model_and_noise)
{
    run(0, "for type in f64 f32; do polyad random $type.npy --shape 30x20x25 --rank 3 --noise 0.2 --precision $type "
           "--output $type.npz || exit; done");
    run_python("import numpy as np\n"
               "for name, dtype in ('f64', np.float64), ('f32', np.float32):\n"
               "    x, m = np.load(name + '.npy'), np.load(name + '.npz')\n"
               "    model = np.einsum('r,ir,jr,kr->ijk', *(m[key] for key in m.files[1:]))\n"
               "    assert x.dtype == dtype and np.allclose(np.linalg.norm(m['factor1'], axis=0), 1)\n"
               "    assert abs(np.mean(model**2) - 1) < 1e-5\n"
               "    assert abs(np.mean(x - model)) < 0.01 and abs(np.std(x - model) - 0.2) < 0.01\n");
}

START_TEST(numpy_names_a_recommenders_rows)
{
    if (!run_python("import numpy as np\n"
                    "ids = ['a', '\\xe9t\\xe9', '\\u6620\\U0001f3ac']\n"
                    "for name, users in ('little', np.array(ids, '<U9')), ('big', np.array(ids, '>U3')), \\\n"
                    "                   ('broken', np.array(ids[:2] + ['\\ud800'])):\n"
                    "    np.savez(name, user_factors=np.ones((3, 1)), user_ids=users,\n"
                    "             item_factors=[[2.0]], item_ids=np.array([2**64 - 1], '>u8'))\n"))
        return;
    for (int big = 0; big < 2; big++) {
        run(0, "polyad recommend %s.npz --threads 1", big ? "big" : "little");
        ck_assert_str_eq(last.out, "a,18446744073709551615,2\n\u00e9t\u00e9,18446744073709551615,2\n"
                                   "\u6620\U0001f3ac,18446744073709551615,2\n");
    }
    run(1, "polyad recommend broken.npz");
    assert_contains(last.err, "array user_ids: a string is not valid Unicode");
}

void add_numpy_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "numpy");
    tcase_add_test(tests, numpy_opens_a_model);
    tcase_add_test(tests, numpy_writes_a_start);
    tcase_add_test(tests, numpy_writes_a_tensor);
    tcase_add_test(tests, numpy_names_a_recommenders_rows);
    tcase_add_test(tests, numpy_finds_the_planted_model_and_noise);
    tcase_add_test(tests, arrays_that_are_not_real_are_refused);
}
