"""What each section of the Neural page states."""

from kernelviz.ui.views.theorem import Theorem

THEOREMS = {
    "Width": Theorem(
        "Let a network have a fixed depth, a Lipschitz activation, and independent normal"
        " weights scaled by 1/√width. As every layer widens, its tangent kernel converges in"
        " probability to a fixed one:",
        r"\langle\nabla_w f(x),\nabla_w f(z)\rangle\;\to\;\Theta(x,z)",
        "Jacot, Gabriel and Hongler (2018); for the NNGP, Neal (1996)",
    ),
    "Training": Theorem(
        "Let such a network descend on ½‖y − f‖², at a rate η below 2 over the largest"
        " eigenvalue of Θ, whose least is positive. As it widens, at every step t its errors on"
        " the rows converge to",
        r"y-f_t=(I-\eta\Theta)^t\,(y-f_0)",
        "Lee and others (2019), Wide neural networks of any depth",
    ),
    "Limits": Theorem(
        "Let a network be linear in its weights about w₀, as a wide one nearly is, and let λ >"
        " 0. Then squared loss with decay"
        " towards w₀ is kernel ridge with its tangent kernel:",
        r"f=f_0+\Theta(\cdot,X)\,(\Theta+\lambda I)^{-1}(y-f_0)",
        "Lee and others (2019); Chizat, Oyallon and Bach (2019)",
    ),
    "Attention": Theorem(
        "Let queries and keys lie in ℝᵈ, and let κ(q, k) = exp(qᵀk/(T√d)) with T > 0. Then"
        " attention is the Nadaraya–Watson smoother of the values, over the keys that a query"
        " may see:",
        r"\text{output}_i=\sum_j\kappa(q_i,k_j)\,v_j\;/\sum_j\kappa(q_i,k_j)",
        "Vaswani and others (2017); Tsai and others (2019)",
    ),
    "Your kernel": Theorem(
        "Let a kernel be nowhere negative, and not zero between a query and all the keys. Then"
        " its weights are a probability for each query, so each output is a mean of the values:",
        r"A_{ij}\ge 0,\qquad\sum_j A_{ij}=1",
        "Tsai and others (2019), Transformer dissection",
    ),
    "Efficient": Theorem(
        "Let ω be standard normal in ℝᵈ, and let φ(x) = exp(ωᵀx − ‖x‖²/2). Then for all q and k"
        " this holds, so a few such features estimate attention in time linear in the length.",
        r"\exp(q^\top k)=\mathrm{E}\left[\varphi(q)\,\varphi(k)\right]",
        "Choromanski and others (2021); for Linformer, Wang and others (2020)",
    ),
    "Transformer": Theorem(
        "Let X hold a layer's input, with a row for each token. Each head learns three maps of"
        " its own, and so is a smoother with its own kernel between the tokens:",
        r"\mathrm{softmax}\left(XW_Q\,(XW_K)^\top/\sqrt{d}\right)XW_V",
        "Vaswani and others (2017), Attention is all you need",
    ),
    "Meaning": Theorem(
        "Let a token's first vector depend on its word and its position alone. Each layer adds"
        " a mean over the other tokens, so only from the first layer on can the vector depend on"
        " the sentence:",
        r"h_i^{(l+1)}=F\left(h_i^{(l)},\;\sum_j A_{ij}\,v_j\right)",
        "Ethayarajh (2019), How contextual are contextualized word representations?",
    ),
    "Few-shot": Theorem(
        "Let k be valid, and let a class have the examples x₁, …, xₘ. The distance from x to"
        " their mean μ in feature space needs only the kernel:",
        r"\Vert\varphi(x)-\mu\Vert^2=k(x,x)"
        r"-\frac{2}{m}\sum_i k(x,x_i)+\frac{1}{m^2}\sum_{i,j}k(x_i,x_j)",
        "Snell, Swersky and Zemel (2017); Schölkopf and Smola (2002), chapter 1",
    ),
    "Metric": Theorem(
        "Let k be valid, and let A be any matrix. Then k(Ax, Az) is valid too, so A may be"
        " learned freely. For the RBF, that learns a distance:",
        r"\Vert Ax-Az\Vert^2=(x-z)^\top A^\top A\,(x-z)",
        "Weinberger and Tesauro (2007), Metric learning for kernel regression",
    ),
    "Graphs": Theorem(
        "Let a network F update each node from its own state and the multiset of its"
        " neighbours', for t rounds, and then pool the nodes. It separates no graphs that t"
        " rounds of colouring do not:",
        r"\varphi_{WL}(G)=\varphi_{WL}(H)\;\Rightarrow\;F(G)=F(H)",
        "Xu, Hu, Leskovec and Jegelka (2019); Morris and others (2019)",
    ),
}
