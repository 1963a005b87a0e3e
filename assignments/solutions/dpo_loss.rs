/// DPO's loss for a better answer y⁺ and a worse one y⁻: `L = −ln σ(margin)`,
/// `margin = β [(ln p(y⁺) − ln p_ref(y⁺)) − (ln p(y⁻) − ln p_ref(y⁻))]`.
/// It must work for margins such as 1000 and −1000.
///
/// `better` and `worse` are ln p under the model, and `ref_better` and
/// `ref_worse` under the frozen reference. Return one number.
pub fn dpo_loss(better: f32, worse: f32, ref_better: f32, ref_worse: f32, beta: f32) -> f32 {
    let margin = beta * ((better - ref_better) - (worse - ref_worse));
    (-margin).max(0.0) + (-margin.abs()).exp().ln_1p()
}
