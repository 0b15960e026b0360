"""What each section of the Theory page states."""

from kernelviz.ui.views.theorem import Theorem

THEOREMS = {
    "Bases": Theorem(
        "Let φ be any map of the rows into ℝᴰ, let Φ hold their features, and let λ > 0. Then K"
        " = ΦΦᵀ is a Gram matrix, and ridge on the features is kernel ridge:",
        r"\varphi(x)^\top(\Phi^\top\Phi+\lambda I)^{-1}\Phi^\top y=k(x,X)(K+\lambda I)^{-1}y",
        "Rasmussen and Williams (2006), section 2.1",
    ),
    "Trick": Theorem(
        "Let k be symmetric and positive semidefinite. Then there is a map φ into an inner-"
        "product space, perhaps of infinite dimension, such that for all x and z",
        r"k(x,z)=\langle\varphi(x),\varphi(z)\rangle",
        "Aizerman, Braverman and Rozonoer (1964); Aronszajn (1950)",
    ),
    "Lift": Theorem(
        "Let k be valid and the Gram matrix of the rows invertible,"
        " as the RBF's is for distinct rows. Then"
        " for any labels yᵢ = ±1, a plane in feature space separates them:",
        r"w=\sum_j (K^{-1}y)_j\,\varphi(x_j)\quad\text{gives}\quad w^\top\varphi(x_i)=y_i",
        "Schölkopf and Smola (2002), chapter 2",
    ),
    "Validity": Theorem(
        "A symmetric k is valid if this holds for every n, all points and all real c. Sums,"
        " products, non-negative multiples and limits of valid kernels are valid.",
        r"\sum_{i=1}^n\sum_{j=1}^n c_i\,c_j\,k(x_i,x_j)\ge 0",
        "Schur (1911); Berg, Christensen and Ressel (1984), chapter 3",
    ),
    "Disproof": Theorem(
        "Bochner's theorem. Let k be continuous on ℝᵈ, and depend on x − z alone. It is valid"
        " if and only if, for some finite measure μ that is nowhere negative,",
        r"k(x-z)=\text{∫}\cos\left(\omega^\top(x-z)\right)\,d\mu(\omega)",
        "Bochner (1933); Rasmussen and Williams (2006), section 4.2",
    ),
    "Mercer": Theorem(
        "Mercer's theorem. Let k be continuous, symmetric and positive semidefinite on a"
        " compact set, on which the density p is positive. Then, uniformly, with λⱼ ≥ 0 and the"
        " φⱼ orthonormal under p,",
        r"k(x,z)=\sum_{j=1}^\infty\lambda_j\,\varphi_j(x)\,\varphi_j(z)",
        "Mercer (1909); Rasmussen and Williams (2006), section 4.3",
    ),
    "RKHS": Theorem(
        "The Moore–Aronszajn theorem. Let k be symmetric and positive semidefinite. Then"
        " exactly one Hilbert space H of functions holds every k(x,·) and has, for all x and"
        " all its f,",
        r"\langle f,\,k(x,\text{·})\rangle_H=f(x)",
        "Aronszajn (1950)",
    ),
    "Representer": Theorem(
        "The representer theorem. Let k be valid, let a loss depend on f only at x₁, …, xₙ, and"
        " let Ω be strictly increasing. Then every f in H that minimises the loss plus Ω(‖f‖)"
        " has the form",
        r"f=\sum_{i=1}^n\alpha_i\,k(x_i,\text{·})",
        "Kimeldorf and Wahba (1971); Schölkopf, Herbrich and Smola (2001)",
    ),
    "Convexity": Theorem(
        "Let k be valid and fixed, let L be non-negative and convex in its second argument, and"
        " let λ > 0. "
        "Then exactly one f in H attains",
        r"\min_{f\in H}\;\sum_i L(y_i,f(x_i))+\lambda\Vert f\Vert_H^2",
        "Steinwart and Christmann (2008), chapter 5",
    ),
    "PCA steps": Theorem(
        "Let k be valid, and let (λ, v) be an eigenpair of the centred Gram matrix, with λ > 0"
        " and ‖v‖ = 1. Then a principal direction u of the rows in feature space, and its"
        " variance, are",
        r"u=\sum_i v_i\,\tilde\varphi(x_i)/\sqrt{\lambda},\qquad\lambda/n",
        "Schölkopf, Smola and Müller (1998)",
    ),
    "Approximation": Theorem(
        "Let k be valid and continuous, depend on x − z alone, and have k(0) = 1. Draw ω from"
        " its spectral measure, and b evenly from [0, 2π]. Then",
        r"k(x-z)=\mathrm{E}\left[2\cos(\omega^\top x+b)\cos(\omega^\top z+b)\right]",
        "Rahimi and Recht (2007); for Nyström, Williams and Seeger (2001)",
    ),
    "Cost": Theorem(
        "Let Φ hold D features of n rows, and let λ > 0. The left side takes about n³/3"
        " operations, and the right about nD², so the smaller of n and D should choose.",
        r"\Phi^\top(\Phi\Phi^\top+\lambda I_n)^{-1}y=(\Phi^\top\Phi+\lambda I_D)^{-1}\Phi^\top y",
        "Rasmussen and Williams (2006), chapter 8",
    ),
}
