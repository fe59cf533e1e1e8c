.class public La/b;
.super Ljava/lang/Object;

.method public static a(La/b;)V
    .registers 1
    nop
    nop
    nop
    return-void
.end method
